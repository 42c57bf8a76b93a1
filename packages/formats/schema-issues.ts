/** Turns what zod finds into one sentence for the person who wrote the file. */
import type { z } from 'zod';
import { suggest } from '../core/errors.js';

/** The keys and list positions that lead to a part of a document. */
export type Path = readonly PropertyKey[];

/** A schema of zod. The type is spelled out so that the package's declarations need no zod. */
export interface Schema<Value> {
  readonly _zod: { readonly output: Value };
}

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  array: 'a list',
  tuple: 'a list',
  object: 'a map of keys and values',
  record: 'a map of keys and values',
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

function show(value: unknown): string {
  if (value === null || value === '') return 'empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  return typeof value === 'string' ? JSON.stringify(value.slice(0, 60)) : String(value);
}

/** A placeholder for the name of the faulty part, whose whole path is known only later. */
const SUBJECT = '\0';

function subjectOf(path: Path): string {
  const last = path.at(-1);
  if (last === undefined) return 'the file';
  if (typeof last === 'number') return `item ${last + 1} of ${subjectOf(path.slice(0, -1))}`;
  return `"${String(last)}"`;
}

function keysOf(schema: unknown): string[] {
  const shape = (schema as z.core.$ZodObject | undefined)?._zod.def.shape;
  return Object.keys(shape ?? {});
}

function bound(origin: string, side: string, limit: number | bigint): string {
  if (origin === 'array')
    return `${SUBJECT} must have ${side} ${limit} item${limit === 1 ? '' : 's'}.`;
  if (origin === 'string') return `${SUBJECT} must have a length of ${side} ${limit}.`;
  return `${SUBJECT} must be ${side} ${limit}.`;
}

function sentence(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return `${SUBJECT} is missing.`;
  const found = show(issue.input);
  switch (issue.code) {
    case 'unrecognized_keys':
      return `Unknown key ${show(issue.keys[0])}. ${suggest(issue.keys[0], keysOf(issue.inst))}`;
    case 'invalid_type':
      return `${SUBJECT} must be ${KINDS[issue.expected] ?? issue.expected}, but is ${found}.`;
    case 'invalid_value':
      return `${SUBJECT} cannot be ${found}. ${suggest(found.replaceAll('"', ''), issue.values.map(String))}`;
    case 'too_small':
      return bound(issue.origin, issue.inclusive ? 'at least' : 'more than', issue.minimum);
    case 'too_big':
      return bound(issue.origin, issue.inclusive ? 'at most' : 'less than', issue.maximum);
    case 'invalid_union':
      if (Array.isArray(issue.options) && issue.discriminator) {
        const typed = (issue.input as Record<string, unknown>)[issue.discriminator];
        const fix = suggest(typeof typed === 'string' ? typed : '', issue.options.map(String));
        return `${SUBJECT} ${typed === undefined ? 'is missing' : `cannot be ${show(typed)}`}. ${fix}`;
      }
  }
  return `${SUBJECT} cannot be ${found}.`;
}

const isWrongKind = ({ code, path }: Issue): boolean => code === 'invalid_type' && !path.length;

/** A misspelt key also makes the right one missing. The misspelling is the cause. */
function mostTelling(issues: readonly Issue[], above: Path): { path: Path; issue: Issue } {
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const path = [...above, ...issue.path];
  if (issue.code === 'invalid_key') return { path, issue: issue.issues[0] };
  if (issue.code === 'invalid_union' && issue.message.includes(SUBJECT)) {
    const [closest] = issue.errors
      .filter((branch) => !branch.some(isWrongKind))
      .sort((a, b) => a.length - b.length);
    if (closest) return mostTelling(closest, path);
  }
  return { path, issue };
}

/** The checked value, or else the path and the message of the most useful error. */
export function validate<Value>(
  data: unknown,
  schema: Schema<Value>,
): { value: Value } | { path: Path; message: string } {
  const result = (schema as z.ZodType<Value>).safeParse(data, { error: sentence });
  if (result.success) return { value: result.data };
  const { path, issue } = mostTelling(result.error.issues, []);
  const subject = subjectOf(path).replace(/^./, (first) => first.toUpperCase());
  return {
    path: issue.code === 'unrecognized_keys' ? [...path, issue.keys[0]] : path,
    message: issue.message.replace(SUBJECT, () => subject),
  };
}
