/** The fewest and the most messages over all schedules, where the reference gives them. */
import { Host, Setup } from 'quorate/core';
import type { Algorithm, Message, Scenario } from 'quorate';
import type { Reaction } from 'quorate/core';
import { catalogue, loadAlgorithm } from 'quorate/machines';
import * as elections from '../check/election-cases.js';
import * as mutexes from '../check/mutex-cases.js';

/** One state of one process, and where each event has led from it. */
interface Place {
  id: number;
  local: Reaction;
  after: Map<string, { place: Place; sends: Reaction['sends'] }>;
}

interface State {
  places: Place[];
  jobsDone: number[];
  /** By sender and receiver, the events in flight, as JSON. */
  channels: string[][];
}

/** With `atOnce`, everyone's first request comes before any delivery. */
function messageRange(algorithm: Algorithm, scenario: Scenario, atOnce = false) {
  const setup = new Setup(algorithm, scenario);
  const { members, operations: jobs, indexOf } = setup;
  const hosts = members.map((_, p) => new Host(algorithm.machine, setup.inputOf(p)));
  const places = new Map<string, Place>();
  function placeOf(local: Reaction) {
    const key = JSON.stringify([local.snapshot.value, local.snapshot.context]);
    if (!places.has(key)) places.set(key, { id: places.size, local, after: new Map() });
    return places.get(key)!;
  }
  function give(state: State, p: number, event: string): [State, sent: number] {
    const { local, after } = state.places[p];
    if (!after.has(event)) {
      const reaction = hosts[p].react(local, JSON.parse(event));
      after.set(event, { place: placeOf(reaction), sends: reaction.sends });
    }
    const { place, sends } = after.get(event)!;
    const channels = [...state.channels];
    for (const { to, event } of sends) {
      const channel = p * members.length + indexOf.get(to)!;
      channels[channel] = [...channels[channel], JSON.stringify(event)];
    }
    return [{ ...state, places: state.places.with(p, place), channels }, sends.length];
  }
  function* successors(state: State) {
    for (const [p, done] of state.jobsDone.entries()) {
      const event = jobs[p][done]?.event;
      if (!event || !state.places[p].local.snapshot.can(event)) continue;
      yield give(
        { ...state, jobsDone: state.jobsDone.with(p, done + 1) },
        p,
        JSON.stringify(event),
      );
    }
    if (atOnce && state.jobsDone.some((done, p) => done === 0 && jobs[p].length > 0)) return;
    for (const [channel, events] of state.channels.entries()) {
      for (const [at, event] of events.entries()) {
        const channels = state.channels.with(channel, events.toSpliced(at, 1));
        yield give({ ...state, channels }, channel % members.length, event);
        if (!scenario.faults?.reorder) break;
      }
    }
  }
  const ranges = new Map<string, { min: number; max: number }>();
  function rangeFrom(state: State, sent: number) {
    const key = [state.places.map(({ id }) => id), state.jobsDone, ...state.channels].join('|');
    if (!ranges.has(key)) {
      const next = [...successors(state)].map((step) => rangeFrom(...step));
      const min = next.length > 0 ? Math.min(...next.map((range) => range.min)) : 0;
      ranges.set(key, { min, max: Math.max(0, ...next.map((range) => range.max)) });
    }
    const { min, max } = ranges.get(key)!;
    return { min: min + sent, max: max + sent };
  }
  let state: State = {
    places: hosts.map((host) => placeOf(host.start())),
    jobsDone: members.map(() => 0),
    channels: members.flatMap(() => members.map(() => [])),
  };
  const opening: Message[] = setup.scenario.down.map((id) => ({ type: 'suspect', id }));
  let sent = 0;
  for (const p of members.keys()) {
    for (const event of [...opening, { type: 'ready' }]) {
      const [next, more] = give(state, p, JSON.stringify(event));
      [state, sent] = [next, sent + more];
    }
  }
  return rangeFrom(state, sent);
}

/** Larger rows are slow in this plain search. RANGE_STATES_MAX=1e6 includes them. */
const STATES_MAX = Number(process.env.RANGE_STATES_MAX ?? 10_000);

/** The search knows no timers, and no fault but reordering. */
const isCovered = ({ algorithm, messages, faults, states }: elections.Row) =>
  algorithm in catalogue &&
  !algorithm.startsWith('bully') &&
  messages !== undefined &&
  Object.keys(faults).every((fault) => fault === 'reorder') &&
  states <= STATES_MAX;

test.each(mutexes.rows.filter(isCovered))('$title', async (row) => {
  const algorithm = await loadAlgorithm(row.algorithm);
  const atOnce = row.scenario.includes('before any delivery');
  expect(messageRange(algorithm, mutexes.settingsOf(row), atOnce)).toEqual(row.messages);
});

test.each(elections.rows.filter(isCovered))('$title', async (row) => {
  const algorithm = elections.startingAsIn(row, await loadAlgorithm(row.algorithm));
  expect(messageRange(algorithm, elections.settingsOf(row))).toEqual(row.messages);
});
