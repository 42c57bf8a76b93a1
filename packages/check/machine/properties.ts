/** Keeps a property from changing the state that it judges, as `context.queue.sort()` would. */
import { ObjectGraph, type ProcessView, type Property, type World } from '../../core/index.js';
import { mayChangeArguments } from '../../semantics/source/actions.js';

type Test = (...args: (World | ProcessView)[]) => unknown;

const undoing =
  (test: Test): Test =>
  (...args) => {
    const views = args.flatMap((arg) =>
      'processes' in Object(arg) ? (arg as World).processes : [arg as ProcessView],
    );
    const graph = new ObjectGraph(views.flatMap((view) => [view?.context, view?.output]));
    try {
      return test(...args);
    } finally {
      graph.restore(graph.changed());
    }
  };

/** Undoing is dear, so it is done only for the functions whose source shows that they may need it. */
export function withChangesUndone<Part extends Property | object>(part: Part): Part {
  const fields = Object.entries(part).map(([key, value]) => {
    if (typeof value === 'function')
      return [key, mayChangeArguments(value) ? undoing(value) : value];
    return [
      key,
      typeof value === 'object' && value && !Array.isArray(value)
        ? withChangesUndone(value)
        : value,
    ];
  });
  return Object.fromEntries(fields);
}
