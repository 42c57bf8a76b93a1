import { check, measure, simulate } from 'quorate';
import { abdRegister, paxos, twoPhaseCommit } from 'quorate/machines';
import { mutant } from '../machines/mutants.js';

test('the inspector gets each role’s name and chart, and outputs at the root', () => {
  const events = [];
  simulate(twoPhaseCommit, {
    nodes: { participant: 2 },
    down: [3],
    inspect: (event) => events.push(event),
  });
  const actors = events.filter(({ type }) => type === '@xstate.actor');
  expect(actors.map(({ name, definition }) => [name, JSON.parse(definition).id]).sort()).toEqual([
    ['coordinator 1', 'coordinator'],
    ['participant 2', 'participant'],
    ['participant 3', 'participant'],
    ['two-phase-commit', 'two-phase-commit'],
  ]);
  const outputs = events.filter(({ event }) => event?.type === 'decided');
  expect(outputs.map(({ sessionId }) => sessionId)).toEqual(Array(2).fill(actors[0].sessionId));
});

test('without waitsFor, a stuck coordinator waits for either vote', () => {
  const chart = { states: { collecting: { after: { voteTimeout: null } } } };
  const patient = {
    ...mutant(twoPhaseCommit, { role: 'coordinator', chart }),
    waitsFor: undefined,
  };
  expect(simulate(patient, { nodes: { participant: 1 }, down: [2] }).violation?.explanation).toBe(
    'Coordinator 1 is collecting and waits for YES or NO.',
  );
});

test('the answers of a run can be measured from its steps', () => {
  const run = simulate(abdRegister, { requests: [3, 1], faults: { 'crash:P1': 1 } });
  expect(run).toMatchObject(measure(run.trace.steps, abdRegister));
  expect(run.answers!.total).toBeLessThan(4);
});

test('a counterexample’s story names the roles', async () => {
  const { violation } = await check(twoPhaseCommit, {
    nodes: { participant: 1 },
    faults: { 'crash:coordinator': 1 },
  });
  expect(violation?.story).toContain('Coordinator 1 crashes');
});

test('a monitor that no step touches adds no state, and leaves the reductions on', async () => {
  const scenario = { nodes: { acceptor: 2 } };
  const idle = { initial: 0, on: { never: (count) => count + 1 } };
  const watched = {
    ...paxos,
    monitors: { ...paxos.monitors, idle },
    properties: [
      ...paxos.properties!,
      { name: 'idle', always: ({ monitors }) => monitors.idle === 0 },
    ],
  };
  const [plain, reduced, unreduced] = [
    await check(paxos, scenario),
    await check(watched, scenario),
    await check(watched, { ...scenario, reduction: false }),
  ];
  expect(reduced.states).toBe(plain.states);
  expect(reduced.states).toBeLessThan(unreduced.states);
});

test('an output may not take the name of a command', () => {
  const actions = { askForVotes: ({ output }) => output({ type: 'send' }) };
  expect(() => simulate(mutant(twoPhaseCommit, { role: 'coordinator', actions }))).toThrow(
    'an output needs a "type"',
  );
});
