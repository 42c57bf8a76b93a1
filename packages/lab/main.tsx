import { createRoot } from 'react-dom/client';
import { connect } from './browser/address.js';
import { acceptDrops } from './browser/open-file.js';
import { followTheme } from './browser/theme.js';
import { Lab } from './model/lab.js';
import './styles/index.css';
import { App } from './views/App.js';

const lab = new Lab({ scenarios: async () => (await import('./browser/scenarios.js')).scenarios });

followTheme();
acceptDrops(lab);
void connect(lab);
createRoot(document.getElementById('root')!).render(<App lab={lab} />);
