/** A tree of processes stands in rows under its root, and not on a ring. */
import type { Id } from '../../core/index.js';
import type { NetworkLayout, NodePosition } from './geometry.js';

const MARGIN = { top: 16, bottom: 48 };
const LEAF_WIDTH_MIN = 46;
const ROW_HEIGHT_MIN = 52;

/** `parents` has every process, and the root is its own parent. Nothing, if the tree does not fit. */
export function treeOf(
  parents: ReadonlyMap<Id, Id>,
  width: number,
  height: number,
): NetworkLayout | undefined {
  const ids = [...parents.keys()];
  const places = new Map<Id, { column: number; row: number; isLeaf: boolean }>();
  let leaves = 0;
  const place = (id: Id, row: number): number => {
    const children = ids.filter((child) => child !== id && parents.get(child) === id);
    const columns = children.map((child) => place(child, row + 1));
    const column = children.length === 0 ? leaves++ : (columns[0] + columns.at(-1)!) / 2;
    places.set(id, { column, row, isLeaf: children.length === 0 });
    return column;
  };
  for (const id of ids) if (parents.get(id) === id) place(id, 0);
  const depth = Math.max(1, ...[...places.values()].map(({ row }) => row));
  const radius = Math.min(26, height / 17, width / leaves / 3);
  const rowHeight = (height - MARGIN.top - MARGIN.bottom - 2 * radius) / depth;
  if (places.size < ids.length || width / leaves < LEAF_WIDTH_MIN || rowHeight < ROW_HEIGHT_MIN) {
    return undefined;
  }
  const positions = ids.map((id): [Id, NodePosition] => {
    const { column, row, isLeaf } = places.get(id)!;
    const [x, y] = [((column + 0.5) * width) / leaves, MARGIN.top + radius + row * rowHeight];
    const reach = isLeaf ? width / leaves : Math.min(x, width - x) - radius - 14;
    return [
      id,
      { x, y, reach, side: isLeaf ? 'below' : x < width / 2 ? 'left' : 'right', lean: 0 },
    ];
  });
  return { positions: new Map(positions), radius, lines: 1 };
}
