import { once } from 'node:events';
import { jest } from '@jest/globals';
import {
  createBrowserInspector,
  createInspector,
  createWebSocketInspector,
} from '@statelyai/inspect';
import { createSystem, replay, simulate } from 'quorate';
import { Host } from 'quorate/core';
import { INSPECTOR_OPTIONS, inspectorObserver } from 'quorate/inspect';
import { bully, lamport, maekawa, ricartAgrawala } from 'quorate/machines';
import { WebSocketServer } from 'ws';
import { createActor } from 'xstate';

const ofType = (events, type) => events.filter((event) => event.type === `@xstate.${type}`);

function inspected(algorithm, scenario) {
  const events = [];
  const result = simulate(algorithm, { ...scenario, inspect: (event) => events.push(event) });
  return { events, result };
}

/** Each event as `P1 → P2 REQUEST`. An actor that was not registered before it has no name. */
function arrows(events) {
  const names = new Map();
  return events.flatMap(({ type, name, sessionId, sourceId, event }) => {
    if (type === '@xstate.actor') names.set(sessionId, name);
    if (type !== '@xstate.event') return [];
    return `${sourceId ? `${names.get(sourceId)} → ` : ''}${names.get(sessionId)} ${event.type}`;
  });
}

/** What a receiver on loopback gets from the real WebSocket inspector. */
async function overWebSocket(options, run) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const url = `ws://127.0.0.1:${server.address().port}`;
  const inspector = createWebSocketInspector({ ...options, url });
  const result = run(inspector);
  const [socket] = await once(server, 'connection');
  const events = [];
  socket.on('message', (data) => events.push(JSON.parse(String(data))));
  await once(socket, 'message');
  inspector.stop();
  await once(socket, 'close');
  server.close();
  return { events, result };
}

describe('the real WebSocket inspector', () => {
  test('loses nothing of a run that ends before it has connected, even by default', async () => {
    const { events, result } = await overWebSocket({}, (inspect) =>
      simulate(ricartAgrawala, { nodes: 4, requests: 10, inspect }),
    );
    expect(events.length).toBeGreaterThan(200);
    expect(ofType(events, 'snapshot')).toHaveLength(result.steps);
    expect(arrows(events).filter((arrow) => arrow.includes('→'))).toEqual(
      result.trace.steps
        .filter(({ kind }) => kind === 'deliver')
        .map(({ from, node, message }) => `P${from} → P${node} ${message.type}`),
    );
  });

  test('carries a deep chart whole and in order', async () => {
    const { events } = await overWebSocket(INSPECTOR_OPTIONS, (inspect) =>
      simulate(maekawa, { inspect }),
    );
    const { context, ...chart } = maekawa.machine.config;
    expect(context).toEqual(expect.any(Function));
    expect(ofType(events, 'actor')[1].definition).toBe(JSON.stringify(chart));
  });

  test('keeps its filter and its sanitizers', async () => {
    const options = {
      filter: ({ event }) => event?.type !== 'OK',
      sanitizeContext: ({ id }) => ({ id }),
      sanitizeEvent: ({ type }) => ({ type }),
    };
    const { events } = await overWebSocket(options, (inspect) =>
      simulate(ricartAgrawala, { inspect }),
    );
    expect(JSON.stringify(events.map(({ event, snapshot }) => [event, snapshot]))).not.toMatch(
      /stamp|"OK"/,
    );
    expect(arrows(events)).toContain('P1 → P2 REQUEST');
  });
});

test('our events have the fields that the package gives a bare actor', async () => {
  const theirs = [];
  const { inspect } = createInspector({ send: (event) => theirs.push(event) });
  const input = { id: 1, members: [1, 2] };
  createActor(ricartAgrawala.machine, { input, inspect }).start();
  await new Promise((resolve) => setTimeout(resolve));
  const { events } = inspected(ricartAgrawala, {});
  for (const type of ['actor', 'event', 'snapshot']) {
    const [their, our] = [ofType(theirs, type)[0], ofType(events, type).at(-1)];
    expect(Object.keys(our).sort()).toEqual(Object.keys(their).sort());
    expect(our._version).toBe(their._version);
  }
});

test('processes are registered in their initial state, under one root', () => {
  const [root, ...processes] = ofType(inspected(ricartAgrawala, { nodes: [7, 2] }).events, 'actor');
  expect(root.name).toBe('ricart-agrawala');
  expect(processes).toMatchObject(
    ['P7', 'P2'].map((name) => ({
      name,
      parentId: root.sessionId,
      rootId: root.sessionId,
      snapshot: { value: 'idle' },
    })),
  );
});

test('deferred requests are visible in the context', () => {
  const { events } = inspected(ricartAgrawala, { delay: 1 });
  const held = ofType(events, 'snapshot').find(({ snapshot }) => snapshot.value === 'held');
  expect(held.snapshot.context).toMatchObject({ id: 1, deferred: [2, 3] });
});

test('a process that is down, recovers and crashes stays one actor', () => {
  const schedule = [
    { kind: 'recover', node: 3, at: 100 },
    { kind: 'crash', node: 3, at: 200 },
  ];
  const { events } = inspected(bully, { down: [3], schedule, property: 'agreement' });
  const [actor, ...again] = ofType(events, 'actor').filter(({ name }) => name === 'P3');
  expect([actor.snapshot.status, again]).toEqual(['stopped', []]);
  const own = ofType(events, 'snapshot').filter(({ sessionId }) => sessionId === actor.sessionId);
  expect(own[0]).toMatchObject({ event: { type: 'recover' }, snapshot: { status: 'active' } });
  expect(own.at(-1)).toMatchObject({ event: { type: 'crash' }, snapshot: { status: 'stopped' } });
  expect(arrows(events).join()).toMatch(/P2 xstate\.after\./);
});

test('a lost message shows at the root and never arrives', () => {
  const schedule = [{ kind: 'loss', from: 1, at: 0 }];
  const seen = arrows(inspected(ricartAgrawala, { nodes: 2, schedule }).events);
  expect(seen).toContain('ricart-agrawala loss');
  expect(seen).not.toContain('P1 → P2 REQUEST');
});

test('each named section is an actor', () => {
  const seen = arrows(inspected(ricartAgrawala, { nodes: 2, sections: ['a', 'b'] }).events);
  expect(seen).toEqual(
    expect.arrayContaining(['P1 (a) → P2 (a) REQUEST', 'P2 (b) → P1 (b) REQUEST']),
  );
});

test('a replayed trace shows what its run showed, as a system of its own', () => {
  const { events, result } = inspected(bully, { faults: { crash: 1 } });
  const again = [];
  replay(bully, result.trace, { inspect: (event) => again.push(event) });
  expect(arrows(again)).toEqual(arrows(events));
  expect(again[0].rootId).not.toBe(events[0].rootId);
});

test('a system that is stepped shows each step at once', () => {
  const events = [];
  const system = createSystem(ricartAgrawala, { inspect: (event) => events.push(event) });
  system.take({ kind: 'application', node: 2 });
  expect(arrows(events)).toEqual(['P2 acquire']);
});

test('one live node shows its peers by name', () => {
  const events = [];
  const observer = inspectorObserver((event) => events.push(event), { nameOf: (id) => ' ab'[id] });
  const node = new Host(ricartAgrawala.machine, { id: 1, members: [1, 2] });
  const start = node.start();
  observer.started(1, undefined, start.snapshot);
  const message = { type: 'REQUEST', stamp: 1 };
  const step = { kind: 'deliver', node: 1, from: 2, id: 1, message, time: 0 };
  observer.stepped(step, node.react(start, { ...message, from: 2 }));
  expect(arrows(events)).toEqual(['b → a REQUEST']);
});

test("an inspector's `.inspect` is refused with the fix", () => {
  const { inspect } = createInspector({ send() {} });
  expect(() => simulate(bully, { inspect })).toThrow('the inspector itself');
});

test('a browser inspector that was made outside a browser is refused with the fix', () => {
  const logged = jest.spyOn(console, 'error').mockImplementation(() => {});
  const inspect = createBrowserInspector({ url: 'http://127.0.0.1:1' });
  logged.mockRestore();
  expect(() => simulate(bully, { inspect })).toThrow('outside a browser. In Node or a worker, use');
});

test('`serialize` redacts on a WebSocket that is already open', async () => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const inspect = createWebSocketInspector({
    url: `ws://127.0.0.1:${server.address().port}`,
    serialize: (wire) => ({ ...wire, event: 'hidden', snapshot: 'hidden', definition: 'hidden' }),
  });
  const [[socket]] = await Promise.all([
    once(server, 'connection'),
    once(inspect.adapter.ws, 'open'),
  ]);
  const texts = [];
  socket.on('message', (data) => texts.push(String(data)));
  simulate(ricartAgrawala, { inspect });
  inspect.stop();
  await once(socket, 'close');
  server.close();
  expect(texts.length).toBeGreaterThan(20);
  expect(texts.join()).not.toMatch(/stamp|deferred/);
});

test('the options of `createInspector` apply, and any falsy answer of a filter drops', () => {
  const events = [];
  const inspect = createInspector(
    { send: (event) => events.push(event) },
    {
      filter: ({ event }) => (event?.type === 'OK' ? undefined : true),
      sanitizeContext: ({ id }) => ({ id }),
    },
  );
  simulate(ricartAgrawala, { inspect });
  const expected = arrows(inspected(ricartAgrawala, {}).events);
  expect(arrows(events)).toEqual(expected.filter((arrow) => !arrow.endsWith('OK')));
  expect(JSON.stringify(events.map(({ snapshot }) => snapshot))).not.toContain('deferred');
});

describe('the real browser inspector, on default settings', () => {
  /** What a window gets that connects after `run`. */
  function connectingLate(run, options = {}) {
    const events = [];
    let listener;
    const window = {
      open: () => ({ postMessage: (event) => events.push(event) }),
      addEventListener: (_, added) => (listener = added),
    };
    run(createBrowserInspector({ url: 'http://127.0.0.1:1', window, ...options }));
    listener({ data: { type: '@statelyai.connected' } });
    return events;
  }

  test('cuts no long queue', () => {
    const events = connectingLate((inspect) => simulate(lamport, { nodes: 12, inspect }));
    const lengths = ofType(events, 'snapshot').map(({ snapshot }) => snapshot.context.queue.length);
    expect(Math.max(...lengths)).toBe(12);
    expect(JSON.stringify(events)).not.toContain('[...]');
  });

  test("keeps the user's `serialize`", () => {
    const serialize = (wire) => JSON.parse(JSON.stringify({ ...wire, snapshot: '[...]' }));
    const events = connectingLate((inspect) => simulate(lamport, { inspect }), { serialize });
    expect([...new Set(events.map(({ snapshot }) => snapshot))]).toEqual(['[...]']);
  });

  test('has every actor of a long run in a bounded backlog', () => {
    const events = connectingLate((inspector) => {
      const observers = [inspectorObserver(inspector, { backlogMax: 50 })];
      simulate(lamport, { requests: 30, observers });
    });
    expect(ofType(events, 'actor').map(({ name }) => name)).toEqual(['lamport', 'P1', 'P2', 'P3']);
    expect(events.length).toBeLessThan(120);
  });
});
