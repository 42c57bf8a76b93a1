/** The packed part of a link. It is checked apart from the rest, since the schemas are large. */
import { z } from 'zod';
import { QuorateError, type Move } from '../../core/index.js';
import { isStep } from '../../formats/trace.js';
import { LIMITS } from './limits.js';
import type { Source } from './source.js';

const move = z.custom<Move>((value) => isStep({ ...Object(value), time: 0 }));

const schema = z.strictObject({
  file: z
    .strictObject({
      name: z.string().max(255),
      text: z.string(),
      isRecord: z.boolean().optional(),
      parts: z.array(z.tuple([z.string().max(255), z.int().nonnegative()])).optional(),
    })
    .optional(),
  choices: z
    .array(z.strictObject({ position: z.int().nonnegative(), move }))
    .max(LIMITS.choices)
    .optional(),
});

export function checkLinkData(data: unknown): Pick<Source, 'file' | 'choices'> {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  throw new QuorateError(`Its data is not a file and a list of at most ${LIMITS.choices} moves.`);
}
