import { measure } from 'quorate';
import { bidding, bullyAlways, bullyTextbook, changRobertsPlain } from 'quorate/machines';
import { quorateJson } from '../cli/quorate.js';
import { upTo } from './rings.js';
import { play } from './scenarios.js';

describe('the classic scenarios', () => {
  test.each([
    ['chang-roberts-38', { ELECTION: 22, ELECTED: 16 }, 1],
    ['chang-roberts-14', { ELECTION: 10, ELECTED: 4 }, 1],
    ['bully-worst-case', { ELECTION: 28, OK: 21, COORDINATOR: 6 }, 7],
    ['bully-coordinator-crash', { ELECTION: 10, OK: 6, COORDINATOR: 7 }, 4],
    ['ring-crashed-member', { ELECTION: 10, COORDINATOR: 10 }, 5],
  ])('%s sends %j and elects P%i', async (name, byType, winner) => {
    const { verdict, messages, leaders } = await play(name);
    expect([verdict, messages.byType, leaders[2]]).toEqual(['holds', byType, winner]);
  });

  test.each([
    ['bully-recovery-race', 'violated', { 1: 2, 2: 3, 3: 3 }],
    ['bully-recovery-repaired', 'holds', { 1: 3, 2: 3, 3: 3 }],
    ['late-bidder', 'holds', { 1: 2, 2: 2, 3: 2, 4: 2 }],
    ['late-bidder-caught', 'violated', { 1: null, 2: 2, 3: null, 4: null }],
  ])('%s: %s with %j, whatever the seed', async (name, verdict, leaders) => {
    for (const seed of upTo(20))
      expect(await play(name, { seed })).toMatchObject({ verdict, leaders });
  });
});

describe('each lesson’s command shows its flaw', () => {
  test.each([
    { ...bullyTextbook, shows: { verdict: 'violated', leaders: { 1: 2, 2: 3, 3: 3 } } },
    { ...bullyAlways, shows: { messages: { total: 702 } } },
    { ...changRobertsPlain, shows: { messages: { total: 38 } } },
    { ...bidding, shows: { leaders: { 1: 2, 2: 2, 3: 2, 4: 2 } } },
  ])('$name', ({ lesson, shows }) => {
    expect(quorateJson(lesson!.command.replace('quorate ', ''))).toMatchObject(shows);
  });
});

test('the steps alone show whether there was agreement', async () => {
  const [split, agreed] = [await play('late-bidder-caught'), await play('late-bidder')];
  expect(measure(split.trace.steps).agreement).toBeNull();
  expect(agreed.agreement).not.toBeNull();
  expect(measure(agreed.trace.steps).agreement).toEqual(agreed.agreement);
});
