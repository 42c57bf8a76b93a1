/** A tree of processes stands in rows under its root, and not on a ring. */
import type { Id } from '../../core/index.js';
import type { NetworkLayout, NodePosition } from './geometry.js';

/** With less room than this for a leaf and for a row, processes have no labels. */
const LABELLED = { leaf: 46, row: 52 };
const ROW_MIN = 14;

/** `parents` has every process, and a root is its own parent. Nothing, if they form no tree that fits. */
export function treeLayout(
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
  const leafWidth = width / leaves;
  const lines = Number(leafWidth >= LABELLED.leaf && height / (depth + 1.5) >= LABELLED.row);
  const radius = Math.min(26, height / 17, leafWidth / (lines ? 3 : 2.4), height / depth / 3);
  const [top, bottom] = [radius + 16, radius + (lines ? 48 : 18)];
  const rowHeight = (height - top - bottom) / depth;
  if (places.size < ids.length || rowHeight < ROW_MIN) return undefined;
  const positions = ids.map((id): [Id, NodePosition] => {
    const { column, row, isLeaf } = places.get(id)!;
    const [x, y] = [(column + 0.5) * leafWidth, top + row * rowHeight];
    const reach = isLeaf ? leafWidth : Math.min(x, width - x) - radius - 14;
    const side = isLeaf ? 'below' : x < width / 2 ? 'left' : 'right';
    return [id, { x, y, reach, side, lean: 0 }];
  });
  return { positions: new Map(positions), width, radius, lines };
}
