/** An ESLint rule against import cycles. Unlike that of eslint-plugin-import, it counts imports of types. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import ts from 'typescript';

const known = new Map();

function fileOf(specifier, importer) {
  const stem = resolve(dirname(importer), specifier).replace(/\.js$/, '');
  return specifier.startsWith('.') ? [`${stem}.ts`, `${stem}.tsx`].find(existsSync) : undefined;
}

const importsIn = (text, importer) =>
  ts
    .preProcessFile(text)
    .importedFiles.map(({ fileName, pos }) => ({ file: fileOf(fileName, importer), pos }))
    .filter(({ file }) => file);

function importsOf(file) {
  const { mtimeMs } = statSync(file);
  if (known.get(file)?.mtimeMs !== mtimeMs) {
    known.set(file, { mtimeMs, imports: importsIn(readFileSync(file, 'utf8'), file) });
  }
  return known.get(file).imports;
}

function pathBetween(from, goal, seen) {
  if (from === goal) return [goal];
  if (seen.has(from)) return undefined;
  seen.add(from);
  for (const { file } of importsOf(from)) {
    const rest = pathBetween(file, goal, seen);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

export default {
  meta: { type: 'problem', schema: [] },
  create: (context) => ({
    Program() {
      const { filename, sourceCode, cwd } = context;
      const seen = new Set();
      for (const { file, pos } of importsIn(sourceCode.text, filename)) {
        const cycle = pathBetween(file, filename, seen)?.map((each) => relative(cwd, each));
        const loc = sourceCode.getLocFromIndex(pos);
        if (cycle)
          context.report({ loc, message: `This import makes a cycle: ${cycle.join(' → ')}` });
      }
    },
  }),
};
