import { createContext, use, useCallback, useEffect, useMemo, useState } from 'react';
import type { RefCallback } from 'react';
import type { ProcessMove } from '../../core/index.js';
import { canSteer, type Branch } from '../model/branch.js';
import type { Lab } from '../model/lab.js';
import { Probe } from '../model/probe.js';

export const LabContext = createContext<Lab | undefined>(undefined);
export const useLab = (): Lab => use(LabContext)!;

export interface Size {
  width: number;
  height: number;
}

/** The inner size of the element that is given the ref. */
export function useSize(): [RefCallback<HTMLElement>, Size | undefined] {
  const [size, setSize] = useState<Size>();
  const ref = useCallback((element: HTMLElement) => {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      const [width, height] = [Math.floor(contentRect.width), Math.floor(contentRect.height)];
      if (width > 0 && height > 0) setSize({ width, height });
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, size];
}

/** Whether a number last changed by exactly one. Only such a change is worth animating. */
export function useStepped(position: number): boolean {
  const [last, setLast] = useState({ position, stepped: false });
  if (last.position !== position) {
    setLast({ position, stepped: Math.abs(position - last.position) === 1 });
  }
  return last.stepped;
}

/** So many steps of a live system fit into a frame. */
const STEPS_PER_FRAME = 150;
const SETTLE_MS = 150;

/** What can happen next. Far into a long run, it is found once the user has stopped scrubbing. */
export function useNextMoves(branch: Branch, position: number): ProcessMove[] | undefined {
  const probe = useMemo(() => (canSteer(branch) ? new Probe(branch) : undefined), [branch]);
  const atOnce = useMemo(
    () =>
      probe && probe.distanceTo(position) <= STEPS_PER_FRAME ? probe.movesAt(position) : undefined,
    [probe, position],
  );
  const [found, setFound] = useState<{ probe: Probe; position: number; moves: ProcessMove[] }>();
  useEffect(() => {
    if (!probe || atOnce) return;
    const work = (): void => {
      const moves = probe.movesAt(position, STEPS_PER_FRAME);
      if (moves) setFound({ probe, position, moves });
      else timer = setTimeout(work);
    };
    let timer = setTimeout(work, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [probe, position, atOnce]);
  return (
    atOnce ?? (found?.probe === probe && found?.position === position ? found.moves : undefined)
  );
}

/** Listens to the whole page's keys, but leaves those that a field, a dialog or a button needs. */
export function useKeys(actions: Record<string, (event: KeyboardEvent) => void>): void {
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const { key, target, ctrlKey, metaKey, altKey, defaultPrevented } = event;
      const typing = 'input:not([type=range]), select, textarea, dialog, [popover]';
      const owners = key === ' ' ? `${typing}, button:focus-visible` : typing;
      if (ctrlKey || metaKey || altKey || defaultPrevented || !Object.hasOwn(actions, key)) return;
      if (target instanceof Element && target.closest(owners)) return;
      event.preventDefault();
      // The button that was last clicked must not be pressed as well.
      if (key === ' ' && target instanceof HTMLButtonElement) target.blur();
      actions[key](event);
    };
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  });
}
