import ts from 'typescript';

/** Literals that the code never names are all alike to it, so two of a longer list will do. */
const UNNAMED_LITERALS_MAX = 8;

const ORDER = ['true', 'named', 'other', 'false', 'null', 'undefined'];

/**
 * The members of a union, with the fullest first. The compiler's own order depends on what else it
 * has read. `isNamed` says whether the code names one of the literals.
 */
export function membersToTry(
  checker: ts.TypeChecker,
  { types }: ts.UnionType,
  mentioned: ReadonlySet<string>,
): { members: ts.Type[]; isNamed: boolean } {
  const textOf = (type: ts.Type): string => (type.isLiteral() ? String(type.value) : '');
  const groupOf = (type: ts.Type): string => {
    if (type.flags & ts.TypeFlags.BooleanLiteral) return checker.typeToString(type);
    if (type.flags & ts.TypeFlags.Null) return 'null';
    if (type.flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Void)) return 'undefined';
    return type.isLiteral() && mentioned.has(textOf(type)) ? 'named' : 'other';
  };
  const sorted = types.toSorted(
    (a, b) =>
      ORDER.indexOf(groupOf(a)) - ORDER.indexOf(groupOf(b)) ||
      textOf(a).localeCompare(textOf(b), 'en'),
  );
  const unnamed = sorted.filter((type) => type.isLiteral() && groupOf(type) === 'other');
  const dropped = new Set(unnamed.length > UNNAMED_LITERALS_MAX ? unnamed.slice(2) : []);
  return {
    members: sorted.filter((type) => !dropped.has(type)),
    isNamed: types.some((type) => groupOf(type) === 'named'),
  };
}
