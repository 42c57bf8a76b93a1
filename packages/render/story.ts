/** Steps in words. What a process does is said in its chart's own descriptions. */
import { processName, type Id, type JsonObject, type Message } from '../core/contract.js';
import type { Reaction } from '../semantics/host.js';
import { stateName, timerName } from '../core/algorithm/statechart.js';
import type { ProcessMove, Sent, Step } from '../core/trace/trace.js';

const FIELDS_LENGTH_MAX = 48;
const NAMED_MAX = 6;
const KINDS_MAX = 3;

/** `P1, P2 and 9 more`, where there are too many to name. */
function processList(ids: readonly Id[]): string {
  if (ids.length <= NAMED_MAX) return ids.map(processName).join(', ');
  return `${processList(ids.slice(0, NAMED_MAX - 2))} and ${ids.length - NAMED_MAX + 2} more`;
}

/** `stamp 3, ids [1,2]`. What is long is cut short. */
export function fieldsText(fields: JsonObject): string {
  const text = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key} ${JSON.stringify(value).replaceAll('"', '')}`)
    .join(', ');
  if (text.length <= FIELDS_LENGTH_MAX) return text;
  return `${text.slice(0, FIELDS_LENGTH_MAX).replace(/\p{Cs}$/u, '')}…`;
}

/** `OK`, or `REQUEST(stamp 3)`. */
export function messageText({ type, ...payload }: Message): string {
  const fields = fieldsText(payload);
  return fields ? `${type}(${fields})` : type;
}

/** What a step sent, one phrase for each type: `REQUEST to P2, P3`. */
export function sendPhrases({ sent = [], lost }: Step): string[] {
  const gone = new Set(lost);
  const groups = new Map<string, Sent[]>();
  for (const one of sent) {
    const key = `${gone.has(one.id)} ${one.message.type}`;
    if (!groups.get(key)?.push(one)) groups.set(key, [one]);
  }
  const phrases = [...groups.values()].map((group) => {
    const [{ id, message }] = group;
    const receivers = processList(group.map(({ to }) => to));
    return `${message.type} to ${receivers}${gone.has(id) ? ' (lost)' : ''}`;
  });
  return phrases.length > KINDS_MAX + 1 ? [...phrases.slice(0, KINDS_MAX), '…'] : phrases;
}

/** "Notes the OK." follows a name as "notes the OK". A word such as "OK" keeps its capitals. */
const asClause = (description: string): string =>
  description.replace(/\.$/, '').replace(/^\p{Lu}(?!\p{Lu})/u, (first) => first.toLowerCase());

const describedIn = (reaction: Reaction | undefined): string[] => [
  ...new Set(reaction?.transitions.flatMap(({ description }) => description ?? []).map(asClause)),
];

/** For a chart without descriptions, or a trace without its machine. */
function plainDeeds(step: Step, reaction: Reaction | undefined): string[] {
  const sends = sendPhrases(step).join(' and ');
  const deeds = [
    ...(sends ? [`sends ${sends}`] : []),
    ...(step.state === undefined ? [] : [`is now ${stateName(step.state)}`]),
  ];
  if (deeds.length > 0) return [deeds.join(' and ')];
  return reaction?.transitions.length === 0 && step.kind !== 'host' ? ['ignores it'] : [];
}

/** What happened to the process, and the words that lead on to what it did. */
function occasionOf(move: ProcessMove, name: string): [occasion: string, link: string] {
  if (move.kind === 'deliver') {
    return [`${processName(move.from)}'s ${messageText(move.message)} reaches ${name}`, ', which'];
  }
  if (move.kind === 'timeout') {
    return [
      `${name} times out${move.early ? ' too early' : ''} (${timerName(move.timer)})`,
      ': it',
    ];
  }
  const { type, id, value, name: drawn } = move.event;
  if (move.kind === 'application') return [`${name} is told to ${messageText(move.event)}`, ': it'];
  if (type === 'suspect') return [`${name} now suspects ${processName(Number(id))}`, ', and'];
  if (type === 'trust') return [`${name} trusts ${processName(Number(id))} again`, ', and'];
  return [type === 'drawn' ? `${name} draws ${value} for ${drawn}` : `${name} is ready`, ': it'];
}

function processSentence(step: Step & ProcessMove, reaction: Reaction | undefined): string {
  const name = processName(step.node);
  const described = describedIn(reaction);
  const deeds = (described.length > 0 ? described : plainDeeds(step, reaction)).join(', then ');
  // The description of a plain request already says what was asked.
  const asked = step.kind === 'application' && Object.keys(step.event).length === 1;
  if (asked && described.length > 0) return `${name} ${deeds}`;
  const [occasion, link] = occasionOf(step, name);
  return deeds ? `${occasion}${link} ${deeds}` : occasion;
}

function faultSentence(step: Exclude<Step, ProcessMove>): string {
  if ('message' in step) {
    const route = `from ${processName(step.from)} to ${processName(step.to)}`;
    const verb = step.kind === 'loss' ? 'loses' : 'duplicates';
    return `The network ${verb} ${messageText(step.message)} ${route}`;
  }
  if (step.kind === 'heal') return 'The partition heals';
  const count = step.lost?.length ?? 0;
  const losses =
    count === 0 ? '' : `; ${count === 1 ? '1 message is' : `${count} messages are`} lost`;
  if (step.kind === 'partition') {
    const side = processList(step.nodes);
    const cut = step.oneWay ? `stops all messages from ${side} to` : `cuts ${side} off from`;
    return `A partition ${cut} the rest${losses}`;
  }
  const happening = {
    crash: 'crashes',
    recover: 'recovers and starts afresh',
    restart: 'crashes and starts afresh',
    pause: 'is paused',
    resume: 'resumes',
  }[step.kind];
  return `${processName(step.node)} ${happening}${losses}`;
}

const isAtProcess = (step: Step): step is Step & ProcessMove =>
  ['application', 'deliver', 'timeout', 'host'].includes(step.kind);

/**
 * One step as a sentence. An `Observer` is given both arguments; without the reaction, the
 * sentence says only what the trace holds.
 *
 * @example
 * narrate(step, reaction); // "P1's REQUEST(stamp 1) reaches P2, which asked later, so agrees."
 */
export function narrate(step: Step, reaction?: Reaction): string {
  const place = 'section' in step && step.section !== undefined ? `In ${step.section}: ` : '';
  return `${place}${isAtProcess(step) ? processSentence(step, reaction) : faultSentence(step)}.`;
}
