/** Refuses a property that changes the state that it judges, as `context.queue.sort()` would. */
import { ObjectGraph, QuorateError, type ProcessView, type World } from '../../core/index.js';
import { mayChangeArguments } from '../../semantics/source/actions.js';

type Test = (...args: (World | ProcessView)[]) => unknown;

const watching =
  (name: string, test: Test): Test =>
  (...args) => {
    const views = args.flatMap((arg) =>
      'processes' in Object(arg) ? (arg as World).processes : [arg as ProcessView],
    );
    const graph = new ObjectGraph(views.flatMap((view) => [view?.context, view?.output]));
    const answer = test(...args);
    const changed = graph.changed();
    if (changed.length === 0) return answer;
    graph.restore(changed);
    throw new QuorateError(
      `The property "${name}" changes the context in place. Work on a copy, as toSorted() does.`,
    );
  };

/** Watching is dear, so it is done only for the functions whose source shows that they may need it. */
export function watched<Part extends object>(name: string, part: Part): Part {
  const fields = Object.entries(part).map(([key, value]) => {
    if (typeof value === 'function')
      return [key, mayChangeArguments(value) ? watching(name, value) : value];
    return [
      key,
      typeof value === 'object' && value && !Array.isArray(value) ? watched(name, value) : value,
    ];
  });
  return Object.fromEntries(fields);
}
