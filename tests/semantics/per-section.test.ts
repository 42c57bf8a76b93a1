/** `elected-lock` with two names on one election, as it is deployed. */
import { check, simulate } from 'quorate';
import { electedLock } from 'quorate/machines';
import { mutant } from '../machines/mutants.js';

const script = [
  { node: 2, section: 'a', event: 'acquire' },
  { node: 3, section: 'b', event: 'acquire' },
];
const twoNames = { options: { repeatEvery: 0 }, sections: ['a', 'b'], requests: 0, script };

test('a run elects once, and both names are held together', () => {
  const { verdict, entries, trace } = simulate(electedLock, { ...twoNames, hold: 100 });
  expect([verdict, entries.length]).toEqual(['holds', 2]);
  expect(entries[1].enteredAt).toBeLessThan(entries[0].exitedAt!);
  const sectionsOf = (type: string) =>
    trace.steps.flatMap((step) => (step.message?.type === type ? [step.section] : []));
  expect(sectionsOf('CANDIDATE')).toEqual([undefined, undefined]);
  expect(sectionsOf('GRANT').sort()).toEqual(['a', 'b']);
});

test('every schedule serves both', async () => {
  expect((await check(electedLock, twoNames)).verdict).toBe('holds');
});

test('a fault of the lock is found under the name that it strikes', async () => {
  const stingy = mutant(electedLock, {
    guards: { isFromHolder: () => false, passesToNext: () => false },
  });
  const rivals = script.map((line) => ({ ...line, section: 'b' }));
  const { violation } = await check(stingy, { ...twoNames, script: rivals });
  expect(violation?.explanation).toMatch(/^In section b: /);
});
