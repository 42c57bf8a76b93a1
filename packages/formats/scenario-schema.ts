/** The shape of a scenario. Ranges and membership are for `resolveScenario` to judge. */
import { z } from 'zod';
import { QuorateError, suggest } from '../core/errors.js';
import { FAULT_KINDS, type FaultBudgets } from '../core/scenario/scenario.js';
import { parseMove, parseScheduledFault, parseTask } from './moves.js';
import * as words from './value-parsers.js';

/** Text, as the value that `parse` makes of it. */
function typed<Value>(parse: (text: string) => Value): z.ZodType<Value, string> {
  return z.string().transform((input, context) => {
    try {
      return parse(input);
    } catch (error) {
      if (!(error instanceof QuorateError)) throw error;
      const message = error.message.replace(/^./, (first) => first.toUpperCase());
      context.issues.push({ code: 'custom', message, input });
      return z.NEVER;
    }
  });
}

const whole = z.union([z.int().nonnegative(), typed(words.parseWhole)]).meta({ id: 'whole' });
const process = z
  .union([z.int().positive(), typed(words.parseProcess)])
  .meta({ id: 'process', description: 'A process: P1, p1 or 1.' });
const processes = z.array(process);
const flag = z.union([z.boolean(), typed(words.parseBoolean)]).meta({ id: 'flag' });
const name = z.union([typed((text) => text.normalize()), z.number().transform(String)]);
const json = z.json().meta({ id: 'json' });
const fields = z.record(z.string(), json);

const faults = [
  z.strictObject({
    kind: z.enum(['crash', 'recover', 'restart', 'pause', 'resume']),
    node: process,
  }),
  z.strictObject({ kind: z.literal('partition'), nodes: processes, oneWay: flag.optional() }),
  z.strictObject({ kind: z.literal('heal') }),
] as const;

const pattern = z
  .strictObject({ node: process, from: process, type: z.string(), section: name, value: whole })
  .partial();

const move = z.discriminatedUnion('kind', [
  ...faults,
  pattern.extend({
    kind: z.enum(['application', 'deliver', 'timeout', 'host', 'loss', 'duplicate']),
  }),
]);

const scheduledFault = z.discriminatedUnion('kind', [
  faults[0].extend({ at: whole }),
  faults[1].extend({ at: whole }),
  faults[2].extend({ at: whole }),
  pattern.extend({ kind: z.enum(['loss', 'duplicate', 'timeout']), at: whole }),
]);

const task = z.strictObject({
  node: process,
  event: z.union([z.string(), z.object({ type: z.string() }).catchall(json)]),
  section: name.optional(),
  at: whole.optional(),
  after: whole.optional(),
});

/** A key is a fault, or a fault and its target, as in `crash:acceptor`. */
const budgets = z
  .object({ ...Object.fromEntries(FAULT_KINDS.map((kind) => [kind, whole])), reorder: flag })
  .partial()
  .catchall(whole)
  .superRefine((given, context) => {
    const known = [...FAULT_KINDS, 'reorder'];
    for (const key in given) {
      const [kind] = key.split(':');
      if (known.includes(kind)) continue;
      context.addIssue({
        code: 'custom',
        path: [key],
        message: `Unknown key "${key}". ${suggest(kind, known)}`,
      });
    }
  }) as z.ZodType<FaultBudgets>;

const faultText = typed(words.parseFaults);

const inputs = z
  .record(z.string().regex(/^[Pp]?\d+$/, 'A key of "inputs" is a process, such as P1.'), fields)
  .transform((byName, context) => {
    const entries = Object.entries(byName).map(([key, input]) => [
      key.replace(/^p?0*/i, ''),
      input,
    ]);
    const byId = Object.fromEntries(entries) as Record<number, z.output<typeof fields>>;
    if (Object.keys(byId).length < entries.length) {
      context.issues.push({ code: 'custom', message: 'A process is given twice.', input: byName });
    }
    return byId;
  });

export const scenarioSchema = z
  .strictObject({
    nodes: z
      .union([z.int(), processes, z.record(z.string(), whole), typed(words.parseNodes)])
      .describe('How many processes, their ids in ring order, or a count for each role.'),
    options: fields.describe("The algorithm's options."),
    inputs: inputs.describe('Input for single processes, such as P1: { bid: 5 }.'),
    requests: z
      .union([z.int(), z.array(whole), typed(words.parseRequests)])
      .describe('Requests per process, or forever. A list is in ring order.'),
    forever: flag.describe('Every process that has any requests may go on asking for ever.'),
    start: z
      .union([processes, z.int().transform((id) => [id]), typed(words.parseStart)])
      .describe('Who makes one request, such as beginning an election: processes, or all.'),
    sections: z
      .union([z.array(name), typed(words.parseNames)])
      .describe('Named critical sections.'),
    script: z
      .array(z.union([task, typed(parseTask)]))
      .describe('Who does what when, such as "P1 acquire at 3".'),
    down: z
      .union([processes, z.int().transform((id) => [id]), typed(words.parseProcesses)])
      .describe('Who is crashed from the beginning.'),
    delay: z
      .union([
        z.int(),
        z.strictObject({ min: whole, max: whole }),
        z.tuple([whole, whole]).transform(([min, max]) => ({ min, max })),
        typed(words.parseDelay),
      ])
      .describe('How long a message takes: 1, or 1..10.'),
    hold: whole.describe('Time inside the critical section.'),
    think: whole.describe('Time between the end of one request and the next.'),
    jitter: whole.describe('Each task waits up to this much longer, by the seed.'),
    partialSends: flag.describe(
      "A crash from the faults may lose any message of the process's last step. The default of check and sweep.",
    ),
    skew: flag.describe('Most seeds make some processes and channels far faster than others.'),
    serial: flag.describe('The network carries one message at a time.'),
    drift: z
      .union([z.number(), typed(words.parseFraction)])
      .describe('Each clock runs fast or slow by up to this fraction.'),
    seed: whole.describe('The seed of all delays, draws and faults.'),
    faults: z
      .union([budgets, faultText, z.array(z.string()).transform(String).pipe(faultText)])
      .describe(
        'Budgets of faults that the seed places, or that the checker tries everywhere. A key such as "crash:acceptor" or "crash:P2" aims one.',
      ),
    schedule: z
      .array(z.union([scheduledFault, typed(parseScheduledFault)]))
      .describe('Faults at set times, such as "crash P3 at 5".'),
    order: z
      .array(z.union([move, typed(parseMove)]))
      .describe('The first moves of the run, such as "deliver REQUEST P1 -> P2".'),
    until: z
      .union([
        z.strictObject({ time: whole, steps: whole }).partial(),
        z.int().transform((time) => ({ time })),
        typed(words.parseUntil),
      ])
      .describe('Stops the run at a time, or after so many steps.'),
    property: z.string().describe('Judge only this property.'),
  })
  .partial();

export const scenarioFileSchema = z
  .strictObject({
    $schema: z.string().optional(),
    algorithm: z.string().trim().describe('A name from the catalogue, or that of your own.'),
    title: name.optional().describe('One short line.'),
    description: z.string().optional().describe('What to watch for, and why it happens.'),
    ...scenarioSchema.shape,
  })
  .meta({ title: 'Quorate scenario' });

/** The settings that a resolved scenario, and so a trace, has only if they were given. */
export const OPTIONAL_SETTINGS = {
  property: true,
  partialSends: true,
  skew: true,
  forever: true,
} as const;
