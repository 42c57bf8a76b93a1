import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

const BUNDLE = `
  const { build } = await import('vite');
  const lib = { entry: 'tests/browser/inspector-stand-in.js', formats: ['es'] };
  const define = { 'process.env.NODE_ENV': '"production"' };
  const [{ output }] = await build({ logLevel: 'error', define, build: { lib, write: false } });
  console.log(output[0].code);`;

/** Serves a stand-in for the hosted inspector on loopback. Its page keeps a list, `received`. */
export async function standInInspector() {
  const script = execFileSync(process.execPath, ['--input-type=module', '-e', BUNDLE]);
  const server = createServer(({ url }, response) => {
    response.setHeader('Content-Type', url === '/script.js' ? 'text/javascript' : 'text/html');
    response.end(url === '/script.js' ? script : '<script type="module" src="script.js"></script>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () => server.close().closeAllConnections(),
  };
}
