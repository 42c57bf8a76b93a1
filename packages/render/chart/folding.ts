/** Makes a chart smaller by leaving out what does not concern the states that are active. */
import type { AnyStateNode } from 'xstate';
import { statesIn } from '../../core/algorithm/statechart.js';
import { arrowsOf, childrenOf, isWithin, rowsOf, type Arrow, type Row } from './outline.js';

/** Each is a list of state ids. */
export interface Folding {
  active: readonly string[];
  /** The states whose inner states are drawn. Any other is one box, which names its active part. */
  open: readonly string[];
  /** The states whose rows are drawn, and whose arrows have labels. */
  detailed: readonly string[];
  /** Leaves the labels off all arrows. */
  unlabelled?: boolean;
  /** Leaves out the states that are not active. An arrow to one of them becomes a row. */
  activeOnly?: boolean;
}

/** What a drawing has of a chart. */
export interface Excerpt {
  /** It has only the active states, so it marks no initial one. */
  isActiveOnly: boolean;
  arrows: (Arrow & { isLabelled: boolean })[];
  partsOf(state: AnyStateNode): AnyStateNode[];
  isDetailed(state: AnyStateNode): boolean;
  rowsOf(state: AnyStateNode): Row[];
  /** What a state without details says beside its name. */
  noteOf(state: AnyStateNode): string;
}

export function excerptOf(root: AnyStateNode, folding?: Folding): Excerpt {
  const isOpen = ({ id }: AnyStateNode): boolean => folding?.open.includes(id) ?? true;
  const isDetailed = ({ id }: AnyStateNode): boolean => folding?.detailed.includes(id) ?? true;
  const boxOf = (state: AnyStateNode): AnyStateNode => {
    const outer = state.parent && boxOf(state.parent);
    return !outer || (outer === state.parent && isOpen(outer)) ? state : outer;
  };
  const isDrawn = ({ id }: AnyStateNode): boolean =>
    !folding?.activeOnly || folding.active.includes(id);
  const arrows: Excerpt['arrows'] = [];
  const exits = new Map<AnyStateNode, Row[]>();
  for (const { rows, ...ends } of arrowsOf(root)) {
    if (folding?.activeOnly) {
      const leaving = rows.map((row) => ({ ...row, target: `→ ${ends.target.key}` }));
      exits.set(ends.source, [...(exits.get(ends.source) ?? []), ...leaving]);
      continue;
    }
    const [source, target] = [boxOf(ends.source), boxOf(ends.target)];
    if (isWithin(source, target) || isWithin(target, source)) continue;
    const twin = arrows.find((arrow) => arrow.source === source && arrow.target === target);
    if (twin) twin.rows.push(...rows);
    else
      arrows.push({
        source,
        target,
        rows,
        isLabelled: !folding?.unlabelled && [source, target].some(isDetailed),
      });
  }
  return {
    isActiveOnly: folding?.activeOnly ?? false,
    arrows,
    isDetailed,
    rowsOf: (state) => (isDetailed(state) ? [...rowsOf(state), ...(exits.get(state) ?? [])] : []),
    partsOf: (state) => (isOpen(state) ? childrenOf(state).filter(isDrawn) : []),
    noteOf(state) {
      if (isOpen(state) || childrenOf(state).length === 0) return '';
      const leaves = statesIn(state).filter(
        (inner) => childrenOf(inner).length === 0 && folding?.active.includes(inner.id),
      );
      return leaves.length > 0 ? `▸ ${leaves.map(({ key }) => key).join(', ')}` : '…';
    },
  };
}
