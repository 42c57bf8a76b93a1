import type { Diagram } from '../../core/causality/diagram.js';

/** The event that an arrow key leads to: along the lane, or the nearest one on the next lane that has any. */
export function neighbourOf({ events, processes }: Diagram, from: number, key: string): number {
  const nearest = (process: number, directions: number[]): number | undefined => {
    for (let distance = 1; distance < events.length; distance++) {
      const found = directions
        .map((direction) => from + direction * distance)
        .find((event) => events[event]?.process === process);
      if (found !== undefined) return found;
    }
    return undefined;
  };
  const { process } = events[from];
  const direction = key === 'ArrowLeft' || key === 'ArrowUp' ? -1 : 1;
  if (key === 'ArrowLeft' || key === 'ArrowRight') return nearest(process, [direction]) ?? from;
  for (let lane = process + direction; lane >= 0 && lane < processes.length; lane += direction) {
    const found = nearest(lane, [-1, 1]);
    if (found !== undefined) return found;
  }
  return from;
}
