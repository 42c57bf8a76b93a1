/** The moves that are no single process's own: the failure detector's, time's, and faults. */
import type { FaultKind } from '../../core/index.js';
import { ADVANCE, type Edge } from './transitions.js';
import { CLOSED, EMPTY } from './inboxes.js';
import type { Model } from './model.js';
import { BEYOND, KIND } from './successors.js';
import type { Site } from './process-model.js';

/** Adds a successor, in which a process has followed `edge` if there is one. */
function addMove(
  model: Model,
  state: Int32Array,
  kind: number,
  site: number,
  detail: number,
  edge?: Edge,
  weight = 0,
): Int32Array {
  const { successors, edges } = model;
  const advance = edge === undefined ? 0 : edges.get(edge, ADVANCE);
  successors.add(state, kind, site, detail, advance === BEYOND ? BEYOND : advance + weight, 0);
  const successor = successors.state(successors.count - 1);
  if (edge !== undefined) model.follow(successor, 0, site, edge);
  return successor;
}

function isSilent(model: Model, state: Int32Array, speaker: number, listener: number): boolean {
  if (speaker === listener) return false;
  const cut = model.weathers.isCut(state[model.width - 1], speaker, listener);
  return cut || model.phaseOf(state, speaker).status !== 'up';
}

/** The detector may be slow, but it is never wrong and never overtakes a message. */
export function addDetections(model: Model, state: Int32Array): void {
  for (const site of model.sites) {
    const { index } = site;
    const phase = model.phaseOf(state, index);
    if (!phase.listens) continue;
    const { waiting } = model.inboxOf(state, index);
    for (let other = 0; other < model.sites.length; other++) {
      const silent = isSilent(model, state, other, index);
      const suspected = phase.suspects.includes(other);
      if (silent ? suspected && !phase.returned.includes(other) : !suspected) continue;
      if (silent && waiting.some(({ letter }) => letter.from === other)) continue;
      const kind = silent ? KIND.suspect : KIND.trust;
      addMove(model, state, kind, index, other, site.detect(phase, other, silent));
    }
  }
}

/** Notes, in each successor, the suspects whose silence has just ended. */
export function markReturns(model: Model): void {
  const { successors } = model;
  for (let move = 0; move < successors.count; move++) {
    if (!successors.isRepair(move)) continue;
    const state = successors.state(move);
    for (const site of model.sites) {
      const phase = model.phaseOf(state, site.index);
      const returned = phase.suspects.filter(
        (other) => phase.returned.includes(other) || !isSilent(model, state, other, site.index),
      );
      if (returned.length > 0)
        model.follow(state, 0, site.index, site.noteReturns(phase, returned));
    }
  }
}

/**
 * Time passes only while no message is overdue and no timer, draw or `ready` is due. That makes
 * timeouts accurate. A paused process holds nothing up.
 */
export function canTick(model: Model, state: Int32Array): boolean {
  let armed = false;
  for (const { index } of model.sites) {
    const { status, listens, countdowns } = model.phaseOf(state, index);
    const { waiting, urgent } = model.inboxOf(state, index);
    armed ||= countdowns.length > 0 || (model.punctual && waiting.length > 0);
    if (status !== 'up') continue;
    if (!listens || urgent) return false;
    for (const { ticks } of countdowns) if (ticks === 0) return false;
  }
  // With no timer running, waiting changes nothing that a later move could depend on.
  return armed;
}

/** Makes a state one tick older. */
export function tick({ sites, cells }: Model, state: Int32Array): void {
  for (const site of sites) {
    const cell = state[site.index];
    const phase = site.tick(site.phases[cells.phase(cell)]);
    state[site.index] = cells.of(site.index, phase, site.inboxes.aged(cells.inbox(cell)));
  }
}

export function addTick(model: Model, state: Int32Array): void {
  if (canTick(model, state)) tick(model, addMove(model, state, KIND.tick, 0, 0));
}

export function addFaults(model: Model, state: Int32Array): void {
  const { budgets, partitions } = model.weathers.all[state[model.width - 1]];
  for (const site of model.sites) {
    if (budgets.loss > 0 || budgets.duplicate > 0) addMessageFaults(model, state, site);
    addProcessFaults(model, state, site);
  }
  if (budgets.partition > 0) addPartitions(model, state);
  if (budgets.heal > 0 && partitions.length > 0) {
    const healed = addFault(model, state, 'heal', 0, 0);
    healed[model.width - 1] = model.weathers.change(healed[model.width - 1], { partitions: [] });
  }
}

/** Adds a successor that spends one fault, for the caller to change further. */
function addFault(
  model: Model,
  state: Int32Array,
  kind: FaultKind,
  site: number,
  detail: number,
  edge?: Edge,
): Int32Array {
  const { width, faultWeights } = model;
  const successor = addMove(model, state, KIND[kind], site, detail, edge, faultWeights[kind]);
  successor[width - 1] = model.weathers.spend(state[width - 1], kind);
  return successor;
}

function setInbox({ cells }: Model, state: Int32Array, index: number, inbox: number): void {
  state[index] = cells.withInbox(index, state[index], inbox);
}

/** Only a message that could be delivered next is struck: striking it sooner changes nothing. */
function addMessageFaults(model: Model, state: Int32Array, { index, inboxes }: Site): void {
  const { budgets } = model.weathers.all[state[model.width - 1]];
  const inbox = model.cells.inbox(state[index]);
  const next = inboxes.nextOf(inbox);
  const duplicates = budgets.duplicate > 0 ? inboxes.duplicates(inbox) : undefined;
  const strike = (kind: FaultKind, letter: number, after: number): void =>
    setInbox(model, addFault(model, state, kind, index, letter), index, after);
  for (let nth = 0; nth < next.length; nth += 2) {
    if (budgets.loss > 0) strike('loss', next[nth], next[nth + 1]);
    if (duplicates) strike('duplicate', next[nth], duplicates[nth / 2]);
  }
}

function addProcessFaults(model: Model, state: Int32Array, site: Site): void {
  const { budgets } = model.weathers.all[state[model.width - 1]];
  const { index } = site;
  const phase = model.phaseOf(state, index);
  const revival = phase.status === 'crashed' ? 'recover' : 'restart';
  if (budgets[revival] > 0) {
    const silent = model.sites.map((s) => s.index).filter((s) => isSilent(model, state, s, index));
    const edge = site.start(phase, silent, { restarted: true });
    setInbox(model, addFault(model, state, revival, index, 0, edge), index, EMPTY);
  }
  if (phase.status === 'crashed') return;
  if (budgets.crash > 0) {
    setInbox(model, addFault(model, state, 'crash', index, 0, site.crash(phase)), index, CLOSED);
  }
  if (phase.status === 'paused') return;
  if (budgets.pause > 0) addFault(model, state, 'pause', index, 0, site.pause(phase));
  if (budgets.early === 0 || phase.draws.length > 0) return;
  for (const { timer, ticks } of phase.countdowns) {
    if (ticks > 0) addFault(model, state, 'early', index, timer, site.fireEarly(phase, timer));
  }
}

function addPartitions(model: Model, state: Int32Array): void {
  const { weathers, width } = model;
  const { partitions } = weathers.all[state[width - 1]];
  for (let added = 0; added < weathers.partitions.length; added++) {
    if (partitions.includes(added)) continue;
    const successor = addFault(model, state, 'partition', 0, added);
    const weather = (successor[width - 1] = weathers.partition(successor[width - 1], added));
    for (const { index, inboxes } of model.sites) {
      const isCut = (from: number): boolean => weathers.isCut(weather, from, index);
      const inbox = model.cells.inbox(successor[index]);
      setInbox(model, successor, index, inboxes.withoutSenders(inbox, isCut));
    }
  }
}
