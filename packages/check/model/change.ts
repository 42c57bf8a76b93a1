import type { JsonObject, Message } from '../../core/index.js';
import { durablePart } from '../../semantics/index.js';
import type { Answer } from '../cache/transition-cache.js';
import { copyOf, DOWN, type Situation } from './phase.js';
import type { Commons, Site } from './process-model.js';

const READY: Message = { type: 'ready' };

/** One move of one process in the making: its situation so far, and what it has sent. */
export class Change {
  readonly now: Situation;
  /** Pairs: a receiver's index, and the letter. */
  readonly sends: number[] = [];

  constructor(
    private readonly commons: Commons,
    private readonly site: Site,
    before: Readonly<Situation>,
  ) {
    this.now = copyOf(before);
  }

  /** Starts the process afresh, and tells it who is silent. */
  start(silent: readonly number[], input: JsonObject): void {
    const { now } = this;
    const { setup, memo } = this.commons;
    if (now.status !== 'crashed') this.crash();
    const { stored, jobsDone } = now;
    Object.assign(now, DOWN, { status: 'up', jobsDone, awaitsReady: setup.hearsReady });
    setup.sections.forEach((_, section) => {
      const kept = stored[section] && { stored: stored[section] };
      this.absorb(section, memo.start({ ...setup.inputOf(this.site.index), ...input, ...kept }));
    });
    if (setup.hearsDetector) for (const other of silent) this.detect(other, true);
    this.skipMootJobs();
  }

  crash(): void {
    const { durable } = this.commons.setup.algorithm;
    const { locals, jobsDone } = this.now;
    const stored = durable ? locals.map((k) => durablePart(durable, k.snapshot.context)) : [];
    Object.assign(this.now, DOWN, { stored, jobsDone });
  }

  ready(): void {
    this.now.awaitsReady = false;
    this.giveAll(READY);
  }

  doJob(): void {
    const { section, event } = this.commons.setup.jobs[this.site.index][this.now.jobsDone++];
    this.give(section, event);
    this.skipMootJobs();
  }

  answerDraw(value: number): void {
    const [{ section, name }, ...rest] = this.now.draws;
    this.now.draws = rest;
    this.give(section, { type: 'drawn', name, value });
  }

  /** Fires the earliest countdown of a timer. */
  fire(timer: number): void {
    const { now } = this;
    const [first] = now.countdowns
      .filter((countdown) => countdown.timer === timer)
      .sort((a, b) => a.ticks - b.ticks);
    now.countdowns = now.countdowns.filter((countdown) => countdown !== first);
    this.give(this.site.timers[timer].section, this.site.timers[timer].event);
  }

  resume(): void {
    const { now } = this;
    now.status = 'up';
    for (const overdue of now.countdowns.filter(({ ticks }) => ticks === 0)) {
      if (now.countdowns.includes(overdue)) this.fire(overdue.timer);
    }
  }

  detect(other: number, silent: boolean): void {
    const { now } = this;
    const others = now.suspects.filter((suspect) => suspect !== other);
    now.suspects = silent ? [...others, other].sort((a, b) => a - b) : others;
    now.returned = now.returned.filter((suspect) => suspect !== other);
    this.giveAll({ type: silent ? 'suspect' : 'trust', id: this.commons.setup.members[other] });
  }

  give(section: number, event: Message): void {
    const answer = this.commons.memo.react(this.site.host, this.now.locals[section], event);
    this.absorb(section, answer);
    if (answer.tags) this.skipMootJobs();
  }

  private giveAll(event: Message): void {
    this.commons.setup.sections.forEach((_, section) => this.give(section, event));
  }

  private skipMootJobs(): void {
    while (this.site.turn(this.now) === 'skip') this.now.jobsDone++;
  }

  private absorb(section: number, answer: Answer): void {
    const { now, site, commons } = this;
    now.locals = now.locals.toSpliced(section, 1, answer.known);
    for (const send of answer.sends) {
      const receiver = commons.setup.indexOf.get(send.to)!;
      this.sends.push(receiver, commons.sites[receiver].inboxes.letter(site.index, section, send));
    }
    for (const draw of answer.draws) now.draws = [...now.draws, { section, ...draw }];
    for (const id of answer.cancelled) {
      const at = now.countdowns.findLastIndex(
        ({ timer }) => site.timers[timer].id === id && site.timers[timer].section === section,
      );
      if (at >= 0) now.countdowns = now.countdowns.toSpliced(at, 1);
    }
    for (const { id, delay, event } of answer.armed) {
      const timer = site.timerNumber({ id, section, event: commons.memo.intern(event) });
      now.countdowns = [...now.countdowns, { timer, ticks: Math.ceil(delay) }];
      commons.timed = true;
    }
  }
}
