/**
 * Matches a JavaScript regular expression within a budget of steps.
 *
 * A log can bring its own pattern, and a `RegExp` that backtracks without end cannot be stopped
 * from the thread that runs it. The linear-time engines are too slow for large logs.
 */
import { RegExpParser, type AST } from '@eslint-community/regexpp';
import { messageOf, QuorateError } from '../core/errors.js';
import { LIMITS } from './limits.js';

export interface Match {
  start: number;
  end: number;
  /** The text of a named group, if it took part. */
  group(name: string): string | undefined;
}

/** The pattern used up its budget at this offset of the text. */
export class BacktrackingError extends Error {
  constructor(readonly offset: number) {
    super('The pattern backtracks too much.');
  }
}

/** Matches a part of the pattern at an offset, and then all that follows that part. */
type Matcher = (at: number) => boolean;
type CharacterTest = (code: number) => boolean;

/** The budget grows by this many steps for each character passed, so the time stays linear. */
const STEPS_PER_CHARACTER = 100;
const CHARACTER_NODES = ['Character', 'CharacterClass', 'CharacterSet'];

/** `RegExp` tests a single character against a class, and the answer is cached. */
function characterTest(node: AST.Node): CharacterTest {
  const source =
    node.type === 'Character' ? `\\u${node.value.toString(16).padStart(4, '0')}` : node.raw;
  const [native, known] = [new RegExp(source), new Int8Array(0x10000)];
  return (code) => (known[code] ||= native.test(String.fromCharCode(code)) ? 1 : -1) > 0;
}

/** The class of a `.*` or `\S+` that begins the pattern. */
function leadingRun(node: AST.Node | undefined): CharacterTest | undefined {
  if (node?.type === 'Quantifier') {
    const isRun = node.max === Infinity && CHARACTER_NODES.includes(node.element.type);
    return isRun ? characterTest(node.element) : undefined;
  }
  const isGroup =
    node?.type === 'Pattern' || node?.type === 'CapturingGroup' || node?.type === 'Group';
  if (!isGroup || node.alternatives.length > 1) return undefined;
  return leadingRun(node.alternatives[0].elements[0]);
}

/** A pattern with the flag `m`, as ShiViz reads it. */
export class Pattern {
  readonly #slots = new Map<string, number>();
  readonly #match: Matcher;
  readonly #leadingRun?: CharacterTest;
  #captures: number[] = [];
  #text = '';
  #end = 0;
  #budget: number = LIMITS.patternSteps;

  /** @throws {QuorateError} with a sentence that lacks its subject, such as "is not valid". */
  constructor(source: string) {
    if (source.length > LIMITS.patternLength) {
      throw new QuorateError(`passes the limit of ${LIMITS.patternLength} characters.`);
    }
    let tree: AST.Pattern;
    try {
      tree = new RegExpParser({ ecmaVersion: 2023 }).parsePattern(source);
    } catch (error) {
      throw new QuorateError(`is not valid: ${messageOf(error).split(': ').at(-1)}.`);
    }
    this.#leadingRun = leadingRun(tree);
    this.#match = this.#either(tree.alternatives, (at) => {
      this.#end = at;
      return true;
    });
  }

  has(group: string): boolean {
    return this.#slots.has(group);
  }

  /** @throws {BacktrackingError} */
  *matches(text: string): Generator<Match> {
    for (let start = 0; start <= text.length;) {
      const captures: number[] = [];
      const [found, end] = this.#find(text, start, captures);
      if (found < 0) return;
      const group = (name: string): string | undefined => {
        const slot = this.#slots.get(name) ?? -1;
        return captures[slot] === undefined
          ? undefined
          : text.slice(captures[slot], captures[slot + 1]);
      };
      yield { start: found, end, group };
      start = Math.max(end, found + 1);
    }
  }

  #find(text: string, start: number, captures: number[]): [start: number, end: number] {
    [this.#text, this.#captures] = [text, captures];
    try {
      while (start <= text.length) {
        const found = this.#match(start);
        let next = found ? this.#end : start;
        // Where a leading run has failed, it would fail from any later place in that run too.
        while (!found && next < text.length && this.#leadingRun?.(text.charCodeAt(next))) next++;
        const earned = (next + 1 - start) * STEPS_PER_CHARACTER;
        this.#budget = Math.min(this.#budget + earned, LIMITS.patternSteps);
        if (found) return [start, next];
        start = next + 1;
      }
      return [-1, -1];
    } catch (error) {
      // Either the budget or the stack has run out. Firefox has its own name for the latter.
      const isSpent = error instanceof RangeError || (error as Error).name === 'InternalError';
      throw isSpent ? new BacktrackingError(start) : error;
    }
  }

  #spend(steps: number): true {
    if ((this.#budget -= steps) < 0) throw new RangeError('out of steps');
    return true;
  }

  #either(alternatives: AST.Alternative[], next: Matcher): Matcher {
    const matchers = alternatives.map(({ elements }) =>
      elements.reduceRight((rest, element) => this.#compile(element, rest), next),
    );
    if (matchers.length === 1) return matchers[0];
    return (at) => this.#spend(matchers.length) && matchers.some((match) => match(at));
  }

  #compile(node: AST.Element, next: Matcher): Matcher {
    if (CHARACTER_NODES.includes(node.type)) {
      const test = characterTest(node);
      return (at) =>
        at < this.#text.length && test(this.#text.charCodeAt(at)) && this.#spend(1) && next(at + 1);
    }
    if (node.type === 'Quantifier') {
      return CHARACTER_NODES.includes(node.element.type)
        ? this.#run(node, next)
        : this.#loop(node, next);
    }
    if (node.type === 'CapturingGroup' && node.name !== null)
      return this.#capture(node, node.name, next);
    if (node.type === 'CapturingGroup' || node.type === 'Group') {
      return this.#either(node.alternatives, next);
    }
    if (node.type === 'Assertion' && node.kind === 'lookahead') {
      const ahead = this.#either(node.alternatives, () => true);
      return (at) => {
        const before = [...this.#captures];
        if (this.#spend(8 + before.length) && ahead(at) !== node.negate && next(at)) return true;
        this.#captures.splice(0, Infinity, ...before);
        return false;
      };
    }
    if (node.type === 'Assertion' && node.kind !== 'lookbehind') {
      const native = new RegExp(node.raw, 'my');
      return (at) => {
        native.lastIndex = at;
        return this.#spend(4) && native.test(this.#text) && next(at);
      };
    }
    throw new QuorateError(`cannot look back, as "${node.raw}" does.`);
  }

  #capture(node: AST.CapturingGroup, name: string, next: Matcher): Matcher {
    const slot = 2 * this.#slots.size;
    this.#slots.set(name, slot);
    let opened = 0;
    const inside = this.#either(node.alternatives, (at) => {
      const captures = this.#captures;
      const [start, end, own] = [captures[slot], captures[slot + 1], opened];
      captures[slot] = own;
      captures[slot + 1] = at;
      if (this.#spend(1) && next(at)) return true;
      captures[slot] = start;
      captures[slot + 1] = end;
      opened = own;
      return false;
    });
    return (at) => {
      const outer = opened;
      opened = at;
      if (inside(at)) return true;
      opened = outer;
      return false;
    };
  }

  /** Repeats one character, without recursion. Nearly all of a log is matched here. */
  #run({ element, min, max, greedy }: AST.Quantifier, next: Matcher): Matcher {
    const test = characterTest(element);
    return (start) => {
      const text = this.#text;
      const limit = Math.min(start + max, text.length);
      const eager = greedy ? limit : Math.min(start + min, limit);
      let at = start;
      while (at < eager && test(text.charCodeAt(at))) at++;
      this.#spend(1 + at - start);
      while (at >= start + min) {
        if (next(at)) return true;
        if (greedy) at--;
        else if (at < limit && test(text.charCodeAt(at)) && this.#spend(1)) at++;
        else break;
      }
      return false;
    };
  }

  #loop({ element, min, max, greedy }: AST.Quantifier, next: Matcher): Matcher {
    let round = { count: 0, start: 0 };
    const attempt = (count: number, start: number): boolean => {
      this.#spend(4);
      if (!greedy && count >= min && next(start)) return true;
      const outer = round;
      round = { count, start };
      if (count < max && body(start)) return true;
      round = outer;
      return greedy && count >= min && next(start);
    };
    // An optional round that matches nothing could repeat for ever, so it fails.
    const body = this.#compile(
      element,
      (at) => (at > round.start || round.count < min) && attempt(round.count + 1, at),
    );
    return (at) => attempt(0, at);
  }
}
