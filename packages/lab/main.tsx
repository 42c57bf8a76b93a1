import { createRoot } from 'react-dom/client';
import { connect } from './browser/address.js';
import { keepFocus } from './browser/focus.js';
import { acceptDrops } from './browser/open-file.js';
import { tabMemory } from './browser/storage.js';
import { followTheme } from './browser/theme.js';
import { Lab } from './model/lab.js';
import './styles/index.css';
import { App } from './views/App.js';

const lab = new Lab({
  memory: tabMemory,
  scenarios: async () => (await import('./browser/scenarios.js')).scenarios,
});

// The page's policy forbids `eval`, and zod, which loads later, would try it and log an error.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });
followTheme();
acceptDrops(lab);
keepFocus(lab);
void connect(lab);
createRoot(document.getElementById('root')!).render(<App lab={lab} />);
