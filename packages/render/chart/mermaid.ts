/** A chart as a Mermaid state diagram. */
import type { AnyStateMachine, AnyStateNode } from 'xstate';
import { statesIn } from '../../core/algorithm/statechart.js';
import { arrowsOf, childrenOf, initialOf, isWithin, rowsOf, rowText } from './outline.js';
import { escapeMermaid } from '../mermaid.js';

const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

/** Mermaid 11 fails on a nested state behind its `--` divider, so the title says "parallel". */
const groupTitle = ({ key, type }: AnyStateNode): string =>
  type === 'parallel' ? `${key} (parallel regions)` : key;

/** Entry and exit actions run for the whole state, and not for each state in it. */
const sharedTitle = (state: AnyStateNode): string =>
  rowsOf(state).some(({ key }) => key === undefined) ? `${state.key} as a whole` : 'in any state';

/** Transitions that stay in their state are listed inside it. */
export function chartMermaid({ root }: AnyStateMachine): string {
  // A state's own name could be one of Mermaid's keywords.
  const ids = new Map(statesIn(root).map((state, position) => [state, `s${position}`]));
  const arrows = arrowsOf(root);

  const box = (id: string, name: string, state: AnyStateNode): string[] => [
    `state "${escapeMermaid(name)}" as ${id}`,
    ...rowsOf(state).map((row) => `${id} : ${escapeMermaid(rowText(row))}`),
  ];
  const arrowsInside = (outer: AnyStateNode): string[] =>
    arrows
      .filter(({ source, target }) => {
        const holdsBoth = (state: AnyStateNode): boolean =>
          isWithin(source, state) && isWithin(target, state);
        return holdsBoth(outer) && !childrenOf(outer).some(holdsBoth);
      })
      .map(({ source, target, rows }) => {
        const text = rows.map((row) => escapeMermaid(rowText(row))).join('<br>');
        return `${ids.get(source)} --> ${ids.get(target)} : ${text}`;
      });
  const inside = (state: AnyStateNode): string[] => {
    const [children, initial] = [childrenOf(state), initialOf(state)];
    // Mermaid allows no text in a state that has parts, so its rows get a box of their own.
    const shared =
      rowsOf(state).length > 0 ? box(`${ids.get(state)}_`, sharedTitle(state), state) : [];
    return [
      ...children.flatMap(declare),
      ...shared,
      ...(initial ? [`[*] --> ${ids.get(initial)}`] : []),
      ...children.filter(({ type }) => type === 'final').map((end) => `${ids.get(end)} --> [*]`),
      ...arrowsInside(state),
    ];
  };
  const declare = (state: AnyStateNode): string[] =>
    childrenOf(state).length === 0
      ? box(`${ids.get(state)}`, state.key, state)
      : [
          `state "${escapeMermaid(groupTitle(state))}" as ${ids.get(state)} {`,
          ...indent(inside(state)),
          '}',
        ];

  const lines = root.type === 'compound' ? inside(root) : declare(root);
  return ['stateDiagram-v2', ...indent(lines), ''].join('\n');
}
