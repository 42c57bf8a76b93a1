import { displayOf, processNamer, type Algorithm, type Trace } from '../../core/index.js';
import { keptTracker, narrate, narrateStart } from '../../render/story.js';
import { replay } from '../../sim/index.js';

/** A counterexample in words: a line for each step with its time, and then what is wrong. */
export function storyOf(algorithm: Algorithm, trace: Trace): string {
  const { property, explanation, cycleStart } = trace.violation!;
  const display = displayOf(algorithm);
  const nameOf = processNamer(trace.scenario);
  const line = (time: number, sentence: string): string =>
    `${String(time).padStart(5)}  ${sentence}`;
  const starts = trace.initial.flatMap(({ node, outputs }) =>
    outputs ? line(0, narrateStart(node, outputs, { display, nameOf })) : [],
  );
  const keptAt = keptTracker(algorithm.durable);
  const lines: string[] = [];
  replay(algorithm, trace, {
    logger: () => {},
    observers: [
      {
        stepped: (step, reaction) =>
          void lines.push(
            line(
              step.time,
              narrate(step, reaction, { display, nameOf, kept: keptAt(step, reaction) }),
            ),
          ),
      },
    ],
  });
  if (cycleStart !== undefined)
    lines.splice(cycleStart, 0, 'From here on, the steps repeat for ever:');
  return [...starts, ...lines, `${property} is violated. ${explanation}`].join('\n');
}
