import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for faults to strike inside the critical section. */
const READ_MS = 10;

const repeats = (numbers) => numbers.length - new Set(numbers).size;

/** How often a number was below the one that was valid just before it. */
function falls(records) {
  const valid = records.filter(({ aborted }) => !aborted).sort((a, b) => a.at - b.at);
  return valid.filter(({ number }, nth) => number < valid[nth - 1]?.number).length;
}

/** The soak's shared resource, and the record of all that the workers have told it. */
export class Counter {
  value = 0;
  highest = 0;
  writes = 0;
  refused = 0;
  lostLocks = 0;
  /** The count of writes when each worker last wrote. */
  lastWrite = new Map();
  leader;
  grants = [];
  terms = [];
  /** Writes under a token that had been overtaken, by whether the writer's signal had aborted. */
  lateWrites = { told: 0, untold: 0 };
  /** Is given the next worker that reads, before the answer goes out. */
  trap;

  constructor(checksTokens) {
    this.checksTokens = checksTokens;
  }

  async handle(id, { type, term, token, value, aborted, at }, worker) {
    if (type === 'lost') return void this.lostLocks++;
    if (type === 'lead') {
      if (!aborted) this.leader = id;
      return void this.terms.push({ number: term, at, aborted });
    }
    const stale = token < this.highest;
    this.highest = Math.max(this.highest, token);
    if (type === 'read') this.grants.push({ number: token, at, aborted });
    else if (stale) this.lateWrites[aborted ? 'told' : 'untold']++;
    if (stale && this.checksTokens) {
      this.refused++;
      return void worker.send({});
    }
    if (type === 'write') {
      this.value = value;
      this.lastWrite.set(id, ++this.writes);
    }
    const answer = { value: this.value };
    if (type === 'read') {
      this.trap?.(id);
      await sleep(READ_MS);
    }
    worker.send(answer);
  }

  get result() {
    const numbersOf = (records) => records.map(({ number }) => number);
    return {
      grants: this.grants.length,
      terms: this.terms.length,
      updates: this.writes,
      lostUpdates: this.writes - this.value,
      lostLocks: this.lostLocks,
      sharedTokens: repeats(numbersOf(this.grants)),
      sharedTerms: repeats(numbersOf(this.terms)),
      fallingTokens: falls(this.grants),
      fallingTerms: falls(this.terms),
      refused: this.refused,
      lateWritesAfterAbort: this.lateWrites.told,
      lateWritesWithoutAbort: this.lateWrites.untold,
    };
  }
}
