/**
 * Runs one chart in each host, and gives the events that it has handled, in order. The chart notes
 * them in `context.log`. It is P1 of two processes if `peerIsDown`, and alone otherwise.
 */
import { jest } from '@jest/globals';
import { check, createSystem } from 'quorate';
import { deploy, memory } from 'quorate/cluster';
import { createActor, type AnyStateMachine } from 'xstate';

export interface Case {
  machine: AnyStateMachine;
  peerIsDown?: boolean;
  /** The process cannot run from the first time to the second. */
  pause?: [number, number];
}

/** Every delay is a multiple of this, and every run is over by the end. */
const TICK = 0.25;
const END = 100;

const algorithmOf = ({ machine }: Case, properties = []) => ({
  name: 'case',
  family: { name: 'case' },
  machine,
  properties,
});
const scenarioOf = ({ peerIsDown }: Case) => (peerIsDown ? { nodes: 2, down: [2] } : { nodes: 1 });

/** XState alone. `hadChoice` is set if two timers fell due at once, so that another order is as right. */
export function bare({ machine, peerIsDown, pause: [from, to] = [Infinity, Infinity] }: Case) {
  const timers = new Set<{ at: number; fire: () => void }>();
  let now = 0;
  const clock = {
    setTimeout: (fire, delay) => [...timers.add({ at: now + delay, fire })].at(-1),
    clearTimeout: (timer) => timers.delete(timer),
  };
  const draws: string[] = [];
  const actor = createActor(machine, {
    clock,
    input: { id: 1, members: peerIsDown ? [1, 2] : [1] },
  });
  const settle = () => {
    for (let name; (name = draws.shift());) give({ type: 'drawn', name, value: 0 });
  };
  const give = (event) => actor.getSnapshot().status === 'active' && actor.send(event);
  actor.on('draw', ({ name }) => draws.push(name));
  actor.start();
  for (const event of [...(peerIsDown ? [{ type: 'suspect', id: 2 }] : []), { type: 'ready' }]) {
    give(event);
    settle();
  }
  let hadChoice = false;
  while (timers.size > 0 && actor.getSnapshot().status === 'active') {
    const [first, second] = [...timers].sort((a, b) => a.at - b.at);
    hadChoice ||= first.at === second?.at || first.at === now;
    now = Math.max(now, first.at >= from && first.at < to ? to : first.at);
    timers.delete(first);
    first.fire();
    settle();
  }
  return { log: actor.getSnapshot().context.log, hadChoice };
}

export function simulated(one: Case) {
  const schedule = (one.pause ?? []).map((at, nth) => ({
    kind: nth ? 'resume' : 'pause',
    node: 1,
    at,
  }));
  const system = createSystem(algorithmOf(one), { ...scenarioOf(one), schedule });
  system.run();
  return system.actor(1).getSnapshot().context.log;
}

/** Every log with which some schedule ends. */
export async function checked(one: Case) {
  const logs = new Set<string>();
  const eventually = ({ processes }) => Boolean(logs.add(processes[0].context.log));
  const faults = one.pause && { pause: 1 };
  const { verdict } = await check(algorithmOf(one, [{ name: 'ends', eventually }]), {
    ...scenarioOf(one),
    faults,
    safety: true,
  });
  expect(verdict).toBe('holds');
  return [...logs];
}

/** A real node, whose clock the test moves by hand. Reading its snapshot fires the overdue timers. */
export async function deployed(one: Case) {
  const [from, to] = one.pause ?? [Infinity, Infinity];
  const leaseMs = 40;
  let now = 0;
  const clock = jest.spyOn(performance, 'now').mockImplementation(() => now);
  const members = one.peerIsDown ? ['a', 'b'] : ['a'];
  const actor = await deploy(algorithmOf(one), {
    id: 'a',
    members,
    transport: memory(),
    leaseMs,
    onProblem() {},
  });
  try {
    // The chart starts once the node has listened for its peers.
    while (actor.getSnapshot().context.log === '' && now < 100 * leaseMs) {
      await new Promise(setImmediate);
      now += leaseMs / 4;
    }
    for (let [start, time] = [now, 0]; time < END; time += TICK) {
      now = start + time;
      if (time < from || time >= to) actor.getSnapshot();
    }
    return actor.getSnapshot().context.log;
  } finally {
    await actor.stop();
    clock.mockRestore();
  }
}
