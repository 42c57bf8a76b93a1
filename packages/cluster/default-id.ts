const HOST_LENGTH_MAX = 200;

/** Where this code runs. A bundle for the browser must import nothing of Node's. */
function place(): string {
  const { process, location } = globalThis as Partial<typeof globalThis>;
  if (!process?.pid) return location?.host.slice(0, HOST_LENGTH_MAX) || 'page';
  try {
    const host = process.getBuiltinModule('node:os').hostname();
    return `${host.slice(0, HOST_LENGTH_MAX)}:${process.pid}`;
  } catch {
    // A sandbox may keep the host's name to itself.
    return `process:${process.pid}`;
  }
}

/** A name such as `web-1:4242:k3f9x2`. Its end tells the nodes of one process apart. */
export const defaultId = (address: number): string =>
  `${place()}:${address.toString(36).slice(-6)}`;
