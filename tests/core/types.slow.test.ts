import { fileURLToPath } from 'node:url';
import ts from 'typescript';

test('a wrong message, payload, event, guard, action, delay or target is a compile error', () => {
  const program = ts.createProgram([fileURLToPath(new URL('types.fixture.ts', import.meta.url))], {
    strict: true,
    skipLibCheck: true,
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.NodeNext,
    types: [],
  });
  const errors = ts
    .getPreEmitDiagnostics(program)
    .map(({ file, start, messageText }) => [
      file?.getLineAndCharacterOfPosition(start!).line,
      ts.flattenDiagnosticMessageText(messageText, '\n'),
    ]);
  expect(errors).toEqual([]);
}, 180_000);
