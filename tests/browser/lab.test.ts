/** The lab in Chromium, as installed from the package. The parts share one install and one browser. */
import './lab/views.js';
import './lab/control.js';
import './lab/search.js';
import './lab/files.js';
import './lab/sharing.js';
import './lab/study.js';
