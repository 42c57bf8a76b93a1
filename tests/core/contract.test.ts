import { assign, createActor, createMachine, emit, sendTo, transition } from 'xstate';
import { createSystem, protocol, simulate } from 'quorate';
import { ricartAgrawala } from 'quorate/machines';
import { plainToy, send, toy } from './toy.js';

describe('a machine that breaks the contract is refused with the reason', () => {
  test.each([
    ['a missing actor', { invoke: { src: 'child' } }, /actor "child" is not defined/],
    [
      'a send to no child',
      { on: { go: { actions: sendTo('other', { type: 'X' }) } } },
      /P1 .* on go: Unable to send/,
    ],
    [
      'a send on entry',
      { entry: send(2, 'HELLO'), on: { go: { actions() {} } } },
      /initial entry.*"ready"/,
    ],
    ['a missing action', { on: { go: { actions: 'tell' } } }, /action "tell" is not defined/],
    ['a missing guard', { on: { go: { guard: 'may' } } }, /guard "may" is not defined/],
    [
      'a request that it lacks',
      { on: { og: { actions() {} } } },
      /no event "go". Did you mean "og"/,
    ],
    [
      'a message emitted bare',
      { on: { go: { actions: emit({ type: 'HELLO', to: 2 }) } } },
      /emitted HELLO, which reaches nobody/,
    ],
    ['a missing delay', { after: { soon: {} } }, /delay "soon" is not defined/],
  ])('%s', (_, config, reason) => {
    expect(() => simulate(plainToy(config))).toThrow(reason);
  });

  test('a misspelt family', () => {
    const family = 'mutx' as 'mutex';
    expect(() => simulate({ ...ricartAgrawala, family })).toThrow('Did you mean "mutex"?');
  });

  test('a mutex that is never held', () => {
    expect(() => simulate(plainToy({}, { family: 'mutex' }))).toThrow("tags: 'held'");
  });

  test('a mutex that waits without saying so, though one that never waits is run', () => {
    const mutexVia = (target: string) => {
      const states = { idle: { on: { acquire: target } }, waiting: {}, held: { tags: 'held' } };
      return plainToy({ initial: 'idle', states }, { family: 'mutex' });
    };
    expect(() => simulate(mutexVia('waiting'))).toThrow("tags: 'wanting'");
    expect(simulate(mutexVia('held')).violation?.property).toBe('mutual-exclusion');
  });

  test('a misspelt key', () => {
    const misspelt = { ...ricartAgrawala, propertes: [] };
    expect(() => simulate(misspelt)).toThrow('key "propertes". Did you mean "properties"?');
  });

  test('a delay that is no number', () => {
    const config = { initial: 'a', states: { a: { after: { soon: 'b' } }, b: {} } };
    const machine = createMachine(config, { delays: { soon: () => undefined } });
    expect(() => simulate(toy(machine))).toThrow('the delay "soon" is undefined');
  });

  test('an async action, and a context that is no function', () => {
    expect(() => protocol().define({ actions: { async fetch() {} } })).toThrow('"fetch" is async');
    expect(() => protocol().createMachine({ id: 'a', context: {} })).toThrow('is a function');
  });

  test('a property that returns nothing is told so', () => {
    const properties = [{ name: 'forgetful', always() {} }];
    const { violation } = simulate({ ...ricartAgrawala, properties });
    expect(violation?.explanation).toContain('Is a "return" missing?');
  });

  test('a property of no kind', () => {
    expect(() => simulate(plainToy({}, { properties: [{ name: 'odd' }] }))).toThrow(/"odd"/);
  });
});

describe('an error ends the run, and names the process, the state and the event', () => {
  const failing = (actions: unknown) =>
    plainToy({ initial: 'calm', states: { calm: { on: { go: { actions } } } } });

  test('an action that throws', () => {
    const boom = () => {
      throw new Error('boom');
    };
    const error = 'P1 of "toy" failed in state "calm" on go: boom';
    expect(simulate(failing(boom)).leftOut?.actions).toEqual(['boom']);
    expect(() => simulate(failing(assign(boom)))).toThrow(error);
  });

  test('a send to nobody', () => {
    expect(() => simulate(failing(send(9, 'HELLO')))).toThrow(
      'P1 of "toy" failed in state "calm" on go: it sent HELLO to 9, who is not a member',
    );
  });

  test('a message to itself that never stops', () => {
    const again = { actions: send(1, 'AGAIN') };
    expect(() => simulate(plainToy({ on: { go: again, AGAIN: again } }))).toThrow(
      /never comes to rest/,
    );
  });
});

describe('the host', () => {
  const logger = protocol<{
    messages: { type: 'NOTE'; text: string; log?: string[] };
    context: { log: string[] };
    events: { type: 'go' };
  }>()
    .define({
      actions: {
        write({ context, send }) {
          send(context.id, { type: 'NOTE', text: 'first' });
          send(context.id, { type: 'NOTE', text: 'second' });
        },
        share({ context, broadcast }) {
          context.log.push('before');
          broadcast({ type: 'NOTE', text: 'log', log: context.log });
          context.log.push('after');
        },
      },
    })
    .upon('NOTE', { actions: { read: ({ context, event }) => context.log.push(event.text) } });
  const machineFor = (go: 'write' | 'share') =>
    logger.createMachine({
      id: 'logger',
      context: () => ({ log: [] }),
      on: { go: { actions: go }, NOTE: { actions: 'read' } },
    });

  test('delivers messages to oneself in order, within the step, and does not count them', () => {
    const system = createSystem(toy(machineFor('write')), { nodes: 1, faults: { loss: 5 } });
    const { steps, messages } = system.run();
    expect(system.actor(1)!.getSnapshot().context.log).toEqual(['first', 'second']);
    expect([steps, messages.total]).toEqual([1, 0]);
  });

  test('sends a payload as it was at the moment of sending', () => {
    const { trace } = simulate(toy(machineFor('share')), { requests: [1, 0] });
    expect(trace.steps[0].sent![0].message.log).toEqual(['before']);
  });

  test("builds machines that work under XState's pure functions", () => {
    const machine = machineFor('share');
    const start = createActor(machine, { input: { id: 1, members: [1, 2] } }).getSnapshot();
    expect(transition(machine, start, { type: 'go' })[0].context.log).toEqual(['before', 'after']);
    expect(start.context.log).toEqual([]);
  });

  test('releases at once the grant of a cancelled request', () => {
    const { entries, messages, verdict } = simulate(ricartAgrawala, {
      nodes: 2,
      delay: 1,
      script: [
        { node: 1, event: 'acquire' },
        { node: 1, event: 'cancel', at: 1 },
        { node: 2, event: 'acquire' },
      ],
    });
    expect(entries).toEqual([{ node: 2, requestedAt: 0, enteredAt: 3, exitedAt: 13 }]);
    expect([messages.total, verdict]).toEqual([4, 'holds']);
  });

  test('gives a finished machine no more events', () => {
    const machine = createMachine({
      initial: 'open',
      states: {
        open: { on: { go: { target: 'done', actions: send(2, 'BYE') } } },
        done: { type: 'final' },
      },
    });
    expect(simulate(toy(machine), { requests: [3, 0] }).messages.total).toBe(1);
  });
});

test.each([
  [{ node: 3 }, 'node: there is no setting "node". Did you mean "nodes"?'],
  [{ nodes: 0 }, 'nodes: expected a whole number from 1 to 2,000, not 0.'],
  [{ nodes: [1, 2, 1] }, 'nodes.2: P1 is listed twice.'],
  [{ down: [7] }, 'down.0: there is no process P7, only P1, P2, P3.'],
  [{ nodes: 4, requests: [1, 1] }, 'requests: there are 2 numbers for 4 processes.'],
  [{ faults: { los: 1 } }, 'Did you mean "loss"?'],
  [{ delay: { min: 5, max: 2 } }, 'delay: expected a whole number from 5'],
  [{ script: [{ node: 1, event: 'aquire' }] }, 'Did you mean "acquire"?'],
  [{ property: 'mutual' }, 'Did you mean "mutual-exclusion"?'],
])('the scenario %j is refused', (scenario, message) => {
  expect(() => simulate(ricartAgrawala, scenario as object)).toThrow(message);
});
