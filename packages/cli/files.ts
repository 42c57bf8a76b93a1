import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getSystemErrorMap } from 'node:util';
import { messageOf, QuorateError, suggest } from '../core/errors.js';
import { isRecord } from '../formats/file-kind.js';
import { LIMITS } from '../formats/limits.js';
import { formatNumber } from './output/output.js';

const END_BYTES = 65_536;

/** A file of the installed package, by its path from the package's top. */
export const packageFile = (path: string): string =>
  fileURLToPath(new URL(`../../../${path}`, import.meta.url));

function reasonOf(error: unknown): string {
  const { errno = 0, code } = error as NodeJS.ErrnoException;
  if (code === 'EISDIR') return 'it is a folder';
  return getSystemErrorMap().get(errno)?.[1] ?? messageOf(error);
}

/** The error for a file that is not there, with the neighbour that was probably meant. */
export function missingFile(file: string): QuorateError {
  const folder = dirname(file);
  const isFolder = fs.existsSync(folder) && fs.statSync(folder).isDirectory();
  const fix = suggest(basename(file), isFolder ? fs.readdirSync(folder) : []);
  return new QuorateError(`There is no file "${file}".${fix.endsWith('?') ? ` ${fix}` : ''}`);
}

/** A file's text. One that is too large is refused unread. */
export function readText(file: string, bytesMax: number = LIMITS.logLength): string {
  if (!fs.existsSync(file)) throw missingFile(file);
  try {
    if (fs.statSync(file).size <= bytesMax) return fs.readFileSync(file, 'utf8');
  } catch (error) {
    throw new QuorateError(`Cannot read ${file}: ${reasonOf(error)}.`);
  }
  throw new QuorateError(`${file}: It passes the limit of ${formatNumber(bytesMax)} bytes.`);
}

/** The first and the last few thousand characters of a file, which tell what kind it is. */
export function readEnds(file: string): string {
  const bytes = Buffer.alloc(2 * END_BYTES);
  const descriptor = fs.openSync(file, 'r');
  const head = fs.readSync(descriptor, bytes, 0, END_BYTES, 0);
  const tail = Math.max(0, fs.fstatSync(descriptor).size - END_BYTES);
  const length = head + fs.readSync(descriptor, bytes, head, END_BYTES, tail);
  fs.closeSync(descriptor);
  return bytes.toString('utf8', 0, length);
}

/** Whether these are the records of a real run. Nothing else comes as several files. */
export function areRecords(names: readonly string[]): boolean {
  const isOne = (name: string): boolean =>
    fs.statSync(name, { throwIfNoEntry: false })?.isFile() === true &&
    isRecord(readEnds(name), name);
  const odd = names.find((name) => !isOne(name));
  if (odd === undefined || names.length === 1) return odd === undefined;
  if (!fs.existsSync(odd)) throw missingFile(odd);
  throw new QuorateError(
    `${odd} is no record of a real run, and only those come as several files.`,
  );
}

/** Writes all of a file or none of it, so that a failure leaves an existing one as it was. */
export function writeOutput(file: string, text: string): void {
  let draft: string | undefined;
  try {
    const existing = fs.statSync(file, { throwIfNoEntry: false });
    // A device or a pipe, such as /dev/stdout, cannot be replaced.
    if (existing && !existing.isFile()) return fs.writeFileSync(file, text);
    const place = existing ? fs.realpathSync(file) : file;
    if (existing) fs.accessSync(place, fs.constants.W_OK);
    const name = join(dirname(place), `.quorate-${process.pid}.tmp`);
    const descriptor = fs.openSync(name, 'wx', existing?.mode);
    draft = name;
    // The umask narrows the mode that a file is created with.
    if (existing) fs.fchmodSync(descriptor, existing.mode);
    fs.writeFileSync(descriptor, text);
    fs.closeSync(descriptor);
    fs.renameSync(draft, place);
  } catch (error) {
    if (draft) fs.rmSync(draft, { force: true });
    throw new QuorateError(`Cannot write ${file}: ${reasonOf(error)}.`);
  }
}

/** Refuses an output file that could not be written, before the work that would fill it. */
export function checkOutput(file: string, inputs: readonly (string | undefined)[] = []): void {
  let problem: string | undefined;
  try {
    const existing = fs.statSync(file, { throwIfNoEntry: false });
    const isInput = (input?: string): boolean =>
      input !== undefined && fs.realpathSync(input) === fs.realpathSync(file);
    if (existing?.isDirectory()) problem = 'it is a folder';
    else if (existing?.isFile() && inputs.some(isInput)) problem = 'the command reads it';
    else fs.accessSync(existing ? file : dirname(file), fs.constants.W_OK);
  } catch (error) {
    problem = reasonOf(error);
  }
  if (problem) throw new QuorateError(`Cannot write ${file}: ${problem}.`);
}
