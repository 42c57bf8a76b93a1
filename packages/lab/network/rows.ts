/** Processes of two roles face each other in two rows, so that their channels are long. */
import type { Id } from '../../core/index.js';
import type { NetworkLayout, NodePosition } from './geometry.js';

/** The least width that a process and its label need. */
const COLUMN_MIN = 84;
/** From the edge to a process that has its label at the side. */
const FLANK_MAX = 130;
const LINE = 14;

/** Nothing, if the rows do not fit or if a channel would run through a process. */
export function rowsLayout(
  rows: readonly (readonly Id[])[],
  channels: readonly (readonly [Id, Id])[],
  width: number,
  height: number,
): NetworkLayout | undefined {
  const isBlocked = ([a, b]: readonly [Id, Id]): boolean =>
    rows.some(
      (row) => row.includes(a) && row.includes(b) && Math.abs(row.indexOf(a) - row.indexOf(b)) > 1,
    );
  const column = width / Math.max(...rows.map(({ length }) => length));
  if (rows.length !== 2 || column < COLUMN_MIN || channels.some(isBlocked)) return undefined;
  const radius = Math.min(26, height / 14, column / 4);
  const lines = height > 300 ? 4 : 3;
  const positions = rows.flatMap((row, nth) =>
    row.map((id, place): [Id, NodePosition] => {
      const isTop = nth === 0;
      if (row.length > 2) {
        const [reach, edge] = [width / row.length, radius + 12 + lines * LINE];
        const [x, y] = [(place + 0.5) * reach, isTop ? edge : height - edge];
        return [id, { x, y, reach: reach - 6, side: isTop ? 'above' : 'below', lean: 0 }];
      }
      // One or two leave room for their labels at the sides.
      const flank = Math.min(FLANK_MAX, 0.32 * width);
      const x = row.length === 1 ? width / 2 : [flank, width - flank][place];
      const y = isTop ? radius + 24 : height - radius - 24;
      const side = x < width / 2 ? 'left' : 'right';
      const reach = Math.min(x, width - x) - radius - 14;
      return [id, { x, y, reach, side, lean: 0, depth: height - y }];
    }),
  );
  return { positions: new Map(positions), width, radius, lines };
}
