/** Lets a bundle go on after a top-level statement throws, as one does that needs a browser. */
import { parse, type Pattern, type Program } from 'acorn';

function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'ObjectPattern':
      return pattern.properties.flatMap((part) => namesIn('value' in part ? part.value : part));
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    case 'RestElement':
      return namesIn(pattern.argument);
    default:
      return [];
  }
}

/** A `try` block would hide these declarations. esbuild makes a `var` of every one that can throw. */
const isScoped = (statement: Program['body'][number]): boolean =>
  statement.type === 'VariableDeclaration'
    ? statement.kind !== 'var'
    : statement.type.endsWith('Declaration');

/**
 * Wraps each statement in a `try`, and gives what it declares the value of `__quorate.failed`.
 * Text is only added after the end of a statement, so the source map stays true.
 */
export function withFailuresCaught(code: string): string {
  let [result, end] = ['', 0];
  for (const statement of parse(code, { ecmaVersion: 'latest', allowAwaitOutsideFunction: true })
    .body) {
    const text = code.slice(end, statement.end);
    end = statement.end;
    if (isScoped(statement)) {
      result += text;
      continue;
    }
    const declared = statement.type === 'VariableDeclaration' ? statement.declarations : [];
    const names = declared.flatMap(({ id }) => namesIn(id));
    const failed = `__quorate.failed(__error, ${/createMachine\d*\(/.test(text)})`;
    const assignments = names.map((name) => `${name} ??= __error;`).join('');
    result += `try {${text}} catch (__error) { __error = ${failed}; ${assignments} }`;
  }
  return result + code.slice(end);
}
