import { check, replay, simulate, sweep } from 'quorate';
import { deploy, memory } from 'quorate/cluster';
import { readTrace, writeTrace } from 'quorate/formats';
import { emit } from 'xstate';
import { plainToy } from '../core/toy.js';

describe('what a machine outputs on its initial entry', () => {
  const hello = { type: 'hello' };
  const greeter = plainToy(
    { entry: emit(hello), on: { go: { actions: emit({ type: 'went' }) } } },
    {
      monitors: { hellos: { initial: 0, on: { hello: (count) => count + 1 } } },
      properties: [{ name: 'few-hellos', always: ({ monitors }) => monitors.hellos <= 2 }],
    },
  );

  test('is in the trace, at the start and at a restart', () => {
    const { trace } = simulate(greeter, {
      nodes: 1,
      schedule: [{ kind: 'restart', node: 1, at: 5 }],
    });
    expect(trace.initial).toMatchObject([{ node: 1, outputs: [hello] }]);
    expect(trace.steps.find(({ kind }) => kind === 'restart')?.outputs).toEqual([hello]);
    expect(replay(greeter, readTrace(writeTrace(trace), 'run.json')).trace()).toEqual(trace);
  });

  test.each([simulate, check, sweep])('is heard by the monitors of %p', async (judge) => {
    expect((await judge(greeter, { nodes: 2 })).verdict).toBe('holds');
    expect((await judge(greeter, { nodes: 3 })).verdict).toBe('violated');
    expect((await judge(greeter, { nodes: 2, faults: { restart: 1 } })).verdict).toBe('violated');
  });

  test('is in the story', async () => {
    const { violation } = await check(greeter, { nodes: 2, faults: { 'restart:P2': 1 } });
    expect(violation?.story.split('\n').slice(0, 3)).toEqual([
      '    0  P1 starts. It outputs hello.',
      '    0  P2 starts. It outputs hello.',
      '    0  P2 crashes and starts afresh. It outputs hello.',
    ]);
  });

  test('reaches the inspector once', () => {
    const events = [];
    const schedule = [{ kind: 'restart', node: 1, at: 5 }];
    simulate(greeter, { nodes: 1, schedule, inspect: ({ event }) => events.push(event?.type) });
    expect(events.filter((type) => type === 'hello')).toHaveLength(2);
  });

  test('reaches a handler that is added as soon as `deploy` resolves', async () => {
    const actor = await deploy(greeter, { id: 'a', members: ['a'], transport: memory() });
    expect(await new Promise((resolve) => actor.on('hello', resolve))).toEqual(hello);
    await actor.stop();
  });
});
