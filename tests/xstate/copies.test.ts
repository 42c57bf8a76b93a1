/** A package may bring its own copy of XState, and a bundler may minify it. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import * as own from 'xstate';
import { check, fromMachine } from 'quorate';
import { chartJson } from 'quorate/render';

function minifiedCopy(): typeof own {
  const folder = dirname(createRequire(import.meta.url).resolve('xstate'));
  const exports = {};
  new Function('exports', 'module', readFileSync(join(folder, 'xstate.umd.min.js'), 'utf8'))(
    exports,
    {},
  );
  return exports as typeof own;
}

const never = (): never => {
  throw new Error('A real effect has run.');
};

function machineOf(x: typeof own): own.AnyStateMachine {
  const actors = {
    socket: x.fromCallback(never),
    load: x.fromPromise(never),
    ticks: x.fromObservable(never),
  };
  return x.setup({ actors, guards: { yes: () => true, no: () => false } }).createMachine({
    id: 'page',
    invoke: [
      { src: 'socket' },
      {
        src: 'ticks',
        onSnapshot: { guard: ({ event }) => event.snapshot.context === 2, target: '.ticked' },
      },
    ],
    initial: 'loading',
    states: {
      loading: { invoke: { src: 'load', onDone: 'shown', onError: 'shown' } },
      shown: {
        on: {
          GO: { guard: x.and(['yes', x.or([x.not('no'), x.stateIn('shown')])]), target: 'loading' },
        },
      },
      ticked: { type: 'final' },
    },
  });
}

test('a machine of a minified copy gets the same verdict and the same chart', async () => {
  const [ours, theirs] = [own, minifiedCopy()].map(machineOf);
  const results = [];
  for (const machine of [ours, theirs]) {
    const { verdict, states, unreached } = await check(
      fromMachine(machine, { outcomes: { ticks: { events: [1, 2] } } }),
    );
    results.push({ verdict, states, unreached });
  }
  expect(results[0]).toMatchObject({ verdict: 'holds', unreached: { states: [] } });
  expect(results[1]).toEqual(results[0]);
  expect(chartJson(theirs)).toContain('yes and (not no or in shown)');
});
