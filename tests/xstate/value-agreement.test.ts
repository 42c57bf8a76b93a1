/** Whatever its context holds, the checker reaches exactly what a bare `createActor` reaches. */
import fc from 'fast-check';
import { createActor, type AnyStateMachine } from 'xstate';
import { check, fromMachine } from 'quorate';
import { machineOf, observed, STEPS_MAX, valueCharts } from './random-values.js';

function reachedByXState(machine: AnyStateMachine): Set<string> {
  const reached = new Set<string>();
  for (let run = 0; run < 3 ** STEPS_MAX; run++) {
    const actor = createActor(machine);
    actor.subscribe(({ context }) => reached.add(observed(context)));
    actor.start();
    for (const type of run.toString(3).padStart(STEPS_MAX, '0')) actor.send({ type });
  }
  return reached;
}

test('the checker and a bare actor reach the same values', async () => {
  const agrees = async (chart: Parameters<typeof machineOf>[0]): Promise<void> => {
    const reached = new Set<string>();
    const machine = machineOf(chart);
    const algorithm = fromMachine(machine, {
      properties: [
        { name: 'note', always: ({ processes }) => !!reached.add(observed(processes[0].context)) },
      ],
    });
    expect((await check(algorithm)).verdict).toBe('holds');
    expect(reached).toEqual(reachedByXState(machine));
  };
  const numRuns = 40 * Number(process.env.MORE_RUNS ?? 1);
  await fc.assert(fc.asyncProperty(valueCharts, agrees), { seed: 23, numRuns });
});
