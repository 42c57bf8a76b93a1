/** The folder that holds the sockets and the registers of one machine. */
import { QuorateError } from '../../../core/index.js';

/** Loaded on use, since `broadcastChannel` also runs in browsers. */
export const files = (): typeof import('node:fs') => process.getBuiltinModule('node:fs');

export const codeOf = (error: unknown): string | undefined => (error as { code?: string }).code;

/** Does `work`, and gives false if it fails with one of these codes. */
export function tolerating(codes: string[], work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (codes.includes(codeOf(error)!)) return false;
    throw error;
  }
}

/** It ignores TMPDIR, or processes that differ in it would form two groups. */
function defaultPath(): string {
  const user = process.getuid?.();
  if (user !== undefined) return `/tmp/quorate-${user}`;
  return `${process.getBuiltinModule('node:os').tmpdir()}/quorate`;
}

/**
 * The default folder is this user's alone. One that the user has chosen is for whoever may write to
 * it, so all that is made in it gets its group and its permissions, whatever the umask.
 */
export class Folder {
  readonly path: string;
  private shared: { mode: number; gid: number } | undefined;

  constructor(private readonly chosen?: string) {
    this.path = chosen ?? defaultPath();
  }

  /** Creates the folder, as it was before if it has been deleted, and checks it. */
  prepare(): void {
    const { path, chosen } = this;
    if (files().mkdirSync(path, { recursive: true, mode: 0o700 })) this.share(path, 'folder');
    const user = process.getuid?.();
    if (user === undefined) return;
    const stats = files().lstatSync(path);
    const isPrivate = !(stats.mode & 0o077);
    if (!stats.isDirectory()) throw new QuorateError(`${path} must be a folder, not a link.`);
    if (chosen === undefined && !(isPrivate && stats.uid === user)) {
      throw new QuorateError(
        `${path} must be this user's, so that nobody else can use it (mode 700).`,
      );
    }
    const { R_OK, W_OK, X_OK } = files().constants;
    if (!tolerating(['EACCES'], () => files().accessSync(path, R_OK | W_OK | X_OK))) {
      throw new QuorateError(
        `This user may not write to ${path}. Users who share it need a common group and mode 770.`,
      );
    }
    this.shared = isPrivate ? undefined : { mode: stats.mode & 0o777, gid: stats.gid };
  }

  /** Creates the folders of a path within this one, and gives the whole path. */
  make(within: string): string {
    let path = this.path;
    for (const name of within.split('/')) {
      path += `/${name}`;
      if (files().existsSync(path)) continue;
      if (this.shared) this.makeShared(path);
      else tolerating(['EEXIST'], () => files().mkdirSync(path));
    }
    return path;
  }

  share(path: string, kind: 'file' | 'folder'): void {
    const { shared } = this;
    if (!shared) return;
    tolerating(['EPERM'], () => files().lchownSync(path, -1, shared.gid));
    files().chmodSync(path, shared.mode & (kind === 'file' ? 0o666 : 0o777));
  }

  /** Another user must never find a folder that is still closed to them. */
  private makeShared(path: string): void {
    const draft = files().mkdtempSync(`${this.path}/draft-`);
    this.share(draft, 'folder');
    const isMoved = tolerating(['EEXIST', 'ENOTEMPTY', 'EPERM', 'ENOENT'], () =>
      files().renameSync(draft, path),
    );
    if (!isMoved) files().rmdirSync(draft);
  }
}
