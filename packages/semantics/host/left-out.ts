import { QuorateError, type Message } from '../../core/index.js';

/** What a simulation or a check did not run. Each list is sorted. */
export interface LeftOutReport {
  /** Custom actions, which were recorded and not called. */
  actions: string[];
  /** Promises, callbacks and observables, which were replaced by their outcomes. */
  actors: string[];
  /** What a machine read, and got `undefined` for because nobody had declared it. */
  payloads: MissingPayload[];
}

export interface MissingPayload {
  /** Such as `TYPE.text`, `the output of save` or `input.userId`. */
  read: string;
  /** The option of `fromMachine` that would supply it, with … for the value. */
  declare: string;
}

/** Libraries probe any object for these. */
const PROBES = new Set(['toJSON', 'then']);

/** Collects what the hosts of one scenario leave out. */
export class LeftOut {
  readonly actions = new Set<string>();
  readonly actors = new Set<string>();
  readonly payloads = new Map<string, MissingPayload>();
  /** The latest read of a missing payload. A host clears it before a step. */
  lastRead: MissingPayload | undefined;
  private readonly events = new Map<string, Message>();

  report(): LeftOutReport | undefined {
    const [actions, actors, reads] = [this.actions, this.actors, this.payloads.keys()].map(
      (names) => [...names].sort(),
    );
    if (actions.length + actors.length + reads.length === 0) return undefined;
    return { actions, actors, payloads: reads.map((read) => this.payloads.get(read)!) };
  }

  /** Says what to declare, where a missing payload has led to `consequence`. */
  payloadError(
    consequence: string,
    missing: readonly MissingPayload[],
    cause?: unknown,
  ): QuorateError {
    const reads = missing.map(({ read }) => read).join(' and ');
    const options = missing
      .map(({ declare }) => `\n  fromMachine(machine, { ${declare} })`)
      .join('');
    const advice = `The machine reads ${reads}, and there is no value to give it. Declare one:${options}`;
    return new QuorateError(`${advice}\nWithout it: ${consequence.replace(/\.$/, '')}.`, { cause });
  }

  /** The event of this type with no payload. */
  watchEvent(type: string): Message {
    if (!this.events.has(type)) {
      const missing = (key: string): MissingPayload => ({
        read: `${type}.${key}`,
        declare: `events: [{ type: ${quoted(type)}, ${keyText(key)}: … }]`,
      });
      this.events.set(type, this.watch({ type }, missing));
    }
    return this.events.get(type)!;
  }

  watchOutput(name: string, event: Message): Message {
    const declare = `outcomes: { ${keyText(name)}: { done: […] } }`;
    return this.watch(event, (key) =>
      key === 'output' ? { read: `the output of ${name}`, declare } : undefined,
    );
  }

  watchInput(): object {
    return this.watch({}, (key) => ({
      read: `input.${key}`,
      declare: `input: { ${keyText(key)}: … }`,
    }));
  }

  /** Only a key that the object lacks reaches its prototype, so the others cost nothing to read. */
  private watch<Fields extends object>(
    fields: Fields,
    missing: (key: string) => MissingPayload | undefined,
  ): Fields {
    const prototype = new Proxy(Object.create(null), {
      get: (_, key) => {
        if (key in Object.prototype) return Reflect.get(Object.prototype, key);
        const payload = typeof key === 'string' && !PROBES.has(key) && missing(key);
        if (payload) this.payloads.set(payload.read, (this.lastRead = payload));
        return undefined;
      },
    });
    return Object.setPrototypeOf({ ...fields }, prototype);
  }
}

const quoted = (text: string): string =>
  `'${JSON.stringify(text).slice(1, -1).replaceAll("'", "\\'")}'`;
const keyText = (key: string): string => (/^[\p{L}_$][\p{L}\d_$]*$/u.test(key) ? key : quoted(key));
