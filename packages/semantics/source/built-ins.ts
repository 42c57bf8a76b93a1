/** What the functions of JavaScript do with their arguments, by name. */

/** These neither change their arguments nor do anything else. `__name` is a helper of esbuild. */
export const PURE =
  /^(String|Number|Boolean|BigInt|Symbol|Math|JSON|Array|Object|Date|Map|Set|RegExp|URL|URLSearchParams|Intl|\w*Error|parseInt|parseFloat|isNaN|isFinite|(en|de)codeURI(Component)?|structuredClone|undefined|NaN|Infinity|assertEvent\d*|__name|cov_\w+)$/;
/** These have effects, but only read their arguments. */
export const READERS = /^(console|localStorage|sessionStorage|fetch|alert)$/;
/** Pure functions whose result shares no object with their arguments. */
export const COPIERS =
  /^(String|Number|Boolean|Math|JSON|parse\w+|structuredClone|Object\.keys|Array\.isArray)\b/;
export const WRITERS = /^Object\.(assign|define\w+|setPrototypeOf|freeze|seal)$/;
/** Methods that call one of their arguments. */
export const CALLERS =
  /^(forEach|map|flatMap|filter|some|every|find\w*|reduce\w*|sort|toSorted|replace\w*|from|groupBy|stringify|parse)$/;
/** Methods that change a collection or a date. */
export const CHANGERS =
  /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|add|delete|clear|set\w*)$/;
