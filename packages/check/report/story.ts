import { displayOf, processNamer, type Algorithm, type Trace } from '../../core/index.js';
import { narrate } from '../../render/story.js';
import { replay } from '../../sim/index.js';

/** A counterexample in words: a line for each step with its time, and then what is wrong. */
export function storyOf(algorithm: Algorithm, trace: Trace): string {
  const { property, explanation, cycleStart } = trace.violation!;
  const display = displayOf(algorithm);
  const nameOf = processNamer(trace.scenario);
  const lines: string[] = [];
  replay(algorithm, trace, {
    logger: () => {},
    observers: [
      {
        stepped: (step, reaction) =>
          void lines.push(
            `${String(step.time).padStart(5)}  ${narrate(step, reaction, { display, nameOf })}`,
          ),
      },
    ],
  });
  if (cycleStart !== undefined)
    lines.splice(cycleStart, 0, 'From here on, the steps repeat for ever:');
  return [...lines, `${property} is violated. ${explanation}`].join('\n');
}
