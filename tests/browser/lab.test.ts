/** The lab in Chromium, as installed from the package. The parts share one install and one browser. */
import './lab/views.js';
import './lab/control.js';
import './lab/search.js';
import './lab/files.js';
import './lab/sharing.js';
import './lab/study.js';
import './lab/mechanism.js';
import './lab/fit.js';
import './lab/truth.js';
import './lab/work.js';
import './lab/own-code.js';
import './lab/machine.js';
import './lab/access.js';
