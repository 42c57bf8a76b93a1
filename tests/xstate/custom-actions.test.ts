/** Whether a custom action is called depends on what it can do, and not on how it is spelt. */
import { assign } from 'xstate';
import { check, defineAlgorithm } from 'quorate';
import { always, chart, checked, end } from './machines.js';

const FAIL = { type: 'FAIL' };
let calls = 0;
const outside = (...args: unknown[]) => (calls++, args);
beforeEach(() => void (calls = 0));

class Basket {
  lines = [];
  put(line) {
    this.lines.push(line);
  }
}

const verdictWith = (action, options = {}) => {
  const context = () => ({
    bad: true,
    items: [],
    seen: new Set(),
    user: null,
    basket: new Basket(),
    client: { send: outside },
    names: ['a'],
    listeners: [outside],
  });
  const states = {
    a: { on: { GO: 'b' } },
    b: { entry: 'act', on: { FAIL: 'broken', STOP: 'c' } },
    broken: end,
    c: end,
  };
  const isUntouched = ({ items, seen, bad }) => bad && items.length + seen.size === 0;
  return checked(chart(states, { context }, { actions: { act: action } }), {
    events: [{ type: 'GO' }, { type: 'STOP' }],
    properties: always(({ state, context }) => state !== 'broken' && isUntouched(context)),
    ...options,
  });
};

/** A test's own source has been through a compiler, which drops comments. */
const written = (source: string) => new Function('outside', `return ${source}`)(outside);

// prettier-ignore
test.each([
  ['a send', ({ self }) => self.send(FAIL)],
  ['a send with a comment', written('({ self }) => { // tell (ourselves)\n self.send({ type: "FAIL" }) }')],
  ['a minified send', written('({self:e,context:t})=>{t.bad&&e.send({type:"FAIL",why:String(t.bad)})}')],
  ['a method', { act({ self }) { self.send(FAIL); } }.act],
  ['a send through the arguments', (args) => args.self.send(FAIL)],
  ['a send through an alias', ({ self }) => { const { send } = self; send(FAIL); }],
  ['a send through the system', ({ system, self }) => (system.get('nobody') ?? self).send(FAIL)],
  ['a send in a callback', ({ self }) => [self].forEach((each) => each.send(FAIL))],
  ['a push', ({ context }) => void context.items.push(1)],
  ['a push through an alias in a loop', ({ context }) => { for (const list of [context.items]) list.push(1); }],
  ['an addition to a Set', ({ context: { seen } }) => seen.add(1)],
  ['an assignment', ({ context }) => { context.bad = false; }],
  ['Object.assign', ({ context }) => Object.assign(context, { bad: false })],
])('%s is run', async (_, action) => {
  expect((await verdictWith(action)).violation?.property).toBe('claim');
});

// prettier-ignore
test.each([
  ['a call', () => outside()],
  ['a call with values of the context', ({ context }) => outside(context.bad, context.items.length, JSON.stringify(context))],
  ['a send to a client', ({ context }) => context.client.send(FAIL)],
  ['a function that is passed on', ({ context }) => context.names.forEach(outside)],
  ['listeners in the context', ({ context }) => context.listeners.forEach((listener) => listener())],
  ['a listener by its position', ({ context }) => context.listeners[0]()],
  ['a listener that is applied', ({ context }) => context.listeners[0].call(null)],
  ['a change of a variable', () => { calls++; }],
  ['a call whose name a callback shadows', written('() => { [1].map((outside) => outside); outside(); }')],
  ['a call behind a test for null', ({ context }) => { if (!context.user) return; outside(context.user.name); }],
])('%s is skipped, and nothing-throws says so', async (_, action) => {
  const { verdict, verdicts, leftOut } = await verdictWith(action);
  expect([verdict, leftOut.actions, calls]).toEqual(['holds', ['act'], 0]);
  expect(verdicts['nothing-throws'].reason).toMatch(/not called.*act/);
});

// prettier-ignore
describe.each([
  ['a call and a send', ({ self }) => { outside(); self.send(FAIL); }],
  ['a call and a push', ({ context }) => { outside(); context.items.push(1); }],
  ['a late send', ({ self }) => setTimeout(() => self.send(FAIL))],
  ['a send that is passed on', ({ self }) => setTimeout(self.send, 0, FAIL)],
  ['a helper that gets self', ({ self }) => outside({ self })],
  ['a helper that gets a list of the context', ({ context }) => outside(context.items)],
  ['a helper that gets everything', (args) => outside(args)],
  ['a method of an instance', ({ context }) => context.basket.put(1)],
  ['a bound function', (({ self }) => self.send(FAIL)).bind(null)],
])('%s', (_, action) => {
  test('leaves the verdict open until it is skipped', async () => {
    const { verdict, stopped } = await verdictWith(action);
    expect([verdict, stopped.explanation]).toEqual(['incomplete', expect.stringContaining("actions: { act: 'skip' }")]);
    expect((await verdictWith(action, { actions: { act: 'skip' } })).verdict).toBe('holds');
    expect(calls).toBe(0);
  });
});

test('an action is run if the user says so', async () => {
  const act = ({ self }) => (outside(), self.send(FAIL));
  expect((await verdictWith(act, { actions: { act: 'run' } })).violation.property).toBe('claim');
  await expect(verdictWith(act, { actions: { act: true } })).rejects.toThrow(
    "neither 'run' nor 'skip'",
  );
});

test('an action that is sure to read a field of null throws, although it is not called', async () => {
  const { violation } = await verdictWith(({ context }) => outside(context.user.name));
  expect([violation.property, calls]).toEqual(['nothing-throws', 0]);
});

test('the verdict on a protocol is left open too', async () => {
  const tell = ({ self }) => outside(self);
  const machine = chart({ a: { on: { go: { actions: [assign({}), tell] } } } });
  const algorithm = defineAlgorithm({ name: 'p', family: { name: 'p', request: 'go' }, machine });
  expect((await check(algorithm, { nodes: 1 })).verdict).toBe('incomplete');
  expect((await check({ ...algorithm, actions: { tell: 'skip' } }, { nodes: 1 })).verdict).toBe(
    'holds',
  );
});
