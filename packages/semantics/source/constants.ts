/** Whether a machine could tell one of its constants from a copy, as `form !== INITIAL` does. */
import type { AnyNode } from 'acorn';
import { machinesIn, type Algorithm } from '../../core/index.js';
import { ownFunctionsIn } from '../../core/xstate/index.js';
import { declaredIn, nodesIn, syntaxOf } from './syntax.js';

const COMPARING_METHODS = /^(is|includes|indexOf|lastIndexOf|has|get|delete)$/;

/** The variable at the start of `a.b[0]`. */
function rootOf(node: AnyNode): string | undefined {
  if (node.type === 'ChainExpression') return rootOf(node.expression);
  if (node.type === 'MemberExpression') return rootOf(node.object);
  return node.type === 'Identifier' ? node.name : undefined;
}

function operandsOf(node: AnyNode): AnyNode[] {
  if (node.type === 'BinaryExpression' && /^[=!]=/.test(node.operator))
    return [node.left, node.right];
  if (node.type === 'SwitchCase' && node.test) return [node.test];
  if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return [];
  const { object, property } = node.callee;
  return 'name' in property && COMPARING_METHODS.test(property.name)
    ? [object, ...node.arguments]
    : [];
}

function comparesWithOutside(code: object): boolean {
  const syntax = syntaxOf(code);
  const nodes = syntax ? nodesIn(syntax as AnyNode) : [];
  const known = new Set([undefined, 'undefined', 'Object', ...nodes.flatMap(declaredIn)]);
  return nodes
    .map(operandsOf)
    .filter((operands) => !operands.some(({ type }) => type === 'Literal'))
    .some((operands) => operands.some((operand) => !known.has(rootOf(operand))));
}

/** It reads the functions of the charts and the properties, and not those that they call. */
export function comparesWithConstants({ machine, properties, monitors }: Algorithm): boolean {
  const charts = machinesIn(machine!).flatMap(({ config, implementations }) => [
    config,
    implementations,
  ]);
  return ownFunctionsIn([charts, properties, monitors]).some(comparesWithOutside);
}
