import { familyOf, propertiesOf, type Algorithm } from '../algorithm/algorithm.js';
import type { Id, JsonObject, Message, ProcessInput } from '../contract.js';
import { QuorateError, suggest } from '../errors.js';
import type { Family, Enablement } from '../families/family.js';
import type { Property } from '../algorithm/property.js';
import { resolveScenario, ScenarioError } from './resolve.js';
import type { ResolvedScenario, Scenario, Task } from './scenario.js';
import { handles, statesIn } from '../algorithm/statechart.js';

/** A task, ready to be done. */
export interface Operation {
  readonly event: Message;
  /** An index into `Setup.sections`. */
  readonly section: number;
  readonly at: number;
  readonly after: number;
}

/**
 * What follows from an algorithm and a scenario, whatever the seed and the schedule.
 * Processes are known here by their index in the ring.
 */
export class Setup {
  readonly scenario: ResolvedScenario;
  readonly family: Family;
  readonly members: readonly Id[];
  readonly indexOf: ReadonlyMap<Id, number>;
  /** The names of the sections, or one `undefined`. */
  readonly sections: readonly (string | undefined)[];
  readonly properties: readonly Property[];
  /** What each process's application does, in order. */
  readonly jobs: readonly (readonly Operation[])[];
  readonly hearsReady: boolean;
  readonly hearsDetector: boolean;
  private readonly options: JsonObject;

  constructor(
    readonly algorithm: Algorithm,
    scenario: Scenario = {},
  ) {
    this.scenario = resolveScenario(algorithm, scenario);
    const { nodes, sections, property } = this.scenario;
    this.family = familyOf(algorithm);
    this.members = nodes;
    this.indexOf = new Map(nodes.map((id, index) => [id, index]));
    this.sections = sections.length > 0 ? sections : [undefined];
    this.properties = propertiesOf(algorithm).filter(({ name }) => (property ?? name) === name);
    this.hearsReady = handles(algorithm.machine, 'ready');
    this.hearsDetector = ['suspect', 'trust'].some((type) => handles(algorithm.machine, type));
    this.options = this.resolveOptions();
    const scripted = this.scriptedJobs();
    this.jobs = nodes.map((_, index) => this.requestJobs(index).concat(scripted[index]));
  }

  /** The input of a process that starts at time 0, but for the algorithm's `arbitrary` fields. */
  inputOf(index: number): ProcessInput & JsonObject {
    const { members, scenario } = this;
    const id = members[index];
    // On a serial network, a message may have to wait for one on every other channel.
    const maxDelay = scenario.delay.max * (scenario.serial ? members.length ** 2 : 1);
    const host = { id, members, restarted: false, maxDelay };
    return { startedAt: 0, ...this.options, ...scenario.inputs[id], ...host };
  }

  /** The `arbitrary` inputs that the scenario leaves open, each with its bound. */
  openInputs(index: number): [name: string, below: number][] {
    const fixed = this.scenario.inputs[this.members[index]] ?? {};
    const arbitrary = this.algorithm.arbitrary?.(this.inputOf(index)) ?? {};
    return Object.entries(arbitrary).filter(([name]) => !(name in fixed));
  }

  /** Whether a job can be done now, given the tags of each section of its process. */
  turnOf(
    job: Pick<Operation, 'event' | 'section'>,
    tags: readonly ReadonlySet<string>[],
  ): Enablement {
    return this.family.turn?.(job.event, tags[job.section], tags) ?? 'go';
  }

  /** The job that ends a request, such as the `release` of an `acquire`. */
  finishOf({ event, section }: Pick<Operation, 'event' | 'section'>): Operation[] {
    const { request, finish } = this.family;
    if (finish === undefined || event.type !== request) return [];
    return [{ event: { type: finish }, section, at: 0, after: this.scenario.hold }];
  }

  private resolveOptions(): JsonObject {
    const options = { ...this.scenario.options };
    for (const [name, option] of Object.entries(this.algorithm.options ?? {})) {
      try {
        if (option.resolve) options[name] = option.resolve(options[name], this.members);
      } catch (error) {
        if (error instanceof QuorateError)
          throw new ScenarioError(['options', name], error.message);
        throw error;
      }
    }
    return options;
  }

  private requestJobs(index: number): Operation[] {
    const { members, sections, scenario } = this;
    const { request } = this.family;
    if (request === undefined) return [];
    const jobs: Operation[] = [];
    // A long run repeats a few jobs, so they are shared.
    const rounds: Operation[][] = [];
    for (let nth = 0; nth < scenario.requests[index]; nth++) {
      const section = (index + nth) % sections.length;
      let round = nth > sections.length && typeof request === 'string' && rounds[section];
      if (!round) {
        const process = { id: members[index], members };
        const event = typeof request === 'string' ? { type: request } : request(process, nth);
        if (!this.canTake(event.type)) throw new QuorateError(this.lacking(event.type));
        const job = { event, section, at: 0, after: nth > 0 ? scenario.think : 0 };
        round = rounds[section] = [job, ...this.finishOf(job)];
      }
      jobs.push(...round);
    }
    return jobs;
  }

  /** A chart that lacks the request would pass by doing nothing, unless it starts unasked. */
  private canTake(type: string): boolean {
    const { machine } = this.algorithm;
    if (handles(machine, type)) return true;
    const hasTimers = statesIn(machine.root).some(({ after }) => after.length > 0);
    return this.family.finish === undefined && (this.hearsReady || hasTimers);
  }

  private lacking(type: string): string {
    const { machine, name } = this.algorithm;
    const own = machine.events.filter((known: string) => /^(?!xstate\.)\p{Ll}/u.test(known));
    return `"${name}" has no event "${type}". ${suggest(type, own)}`;
  }

  private scriptedJobs(): Operation[][] {
    const scripts = this.members.map((): Operation[] => []);
    this.scenario.script.forEach((task, position) => {
      scripts[this.indexOf.get(task.node)!].push(this.toJob(task, position));
    });
    return scripts.map((script) => this.withFinishes(script));
  }

  private toJob({ event: given, section, at = 0, after }: Task, position: number): Operation {
    const event = typeof given === 'string' ? { type: given } : given;
    const emulated = event.type === 'cancel' && this.family.name === 'mutex';
    if (!emulated && !handles(this.algorithm.machine, event.type)) {
      throw new ScenarioError(['script', position], this.lacking(event.type));
    }
    const usual = event.type === this.family.finish && at === 0 ? this.scenario.hold : 0;
    return {
      event,
      section: Math.max(0, this.sections.indexOf(section)),
      at,
      after: after ?? usual,
    };
  }

  /** A script that never releases by itself releases after each `acquire`, or after its `cancel`. */
  private withFinishes(script: Operation[]): Operation[] {
    if (script.some(({ event }) => event.type === this.family.finish)) return script;
    return script.flatMap((job, index) => {
      if (script[index + 1]?.event.type === 'cancel') return [job];
      const request = job.event.type === 'cancel' ? (script[index - 1] ?? job) : job;
      return [job, ...this.finishOf(request)];
    });
  }
}
