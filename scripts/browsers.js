/** Fails if the pages use something that one of the oldest supported browsers lacks, by MDN's data. */
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { transformSync } from "esbuild";
import ts from "typescript";

const known = createRequire(import.meta.url)("@mdn/browser-compat-data");
const oldest = JSON.parse(readFileSync("frontend/data/oldest-browsers.json", "utf8"));
const folder = process.argv[2] ?? "frontend/static/frontend";
/** The pages work without these: they are polish, or used only where they exist. */
const DISPENSABLE = new Set(["Segmenter", "overflow-anchor", "text-spacing-trim", "user-select"]);

/** @type {(version: string) => number} */
const rank = (version) => version.replace("≤", "").split(".").reduce((sum, part, at) => sum + Number(part) / 100 ** at, 0);

/** @param {any} feature An entry of MDN's data. @returns {string[]} The browsers that lack it. */
function lacking(feature) {
  return Object.keys(feature?.__compat ? oldest : {}).filter((browser) =>
    ![feature.__compat.support[browser]].flat().some(
      (way) => way.version_added && rank(way.version_added) <= rank(oldest[browser]) &&
        !(way.flags || way.prefix || way.alternative_name) &&
        !(rank(way.version_removed || "999") <= rank(oldest[browser])),
    ));
}

/** MDN lists a member under the class that has it, where TypeScript may declare it in a mixin.
 * @param {ts.TypeChecker} checker @param {ts.Type} type @returns {string[]} */
function ancestry(checker, type) {
  const declared = type.symbol ? checker.getDeclaredTypeOfSymbol(type.symbol) : type;
  const others = type.isUnionOrIntersection() ? type.types : (declared.getBaseTypes() ?? []);
  const name = type.symbol?.name.replace(/^Readonly(?=Array|Set|Map)|Constructor$/, "") ?? "";
  return [name, ...others.flatMap((other) => ancestry(checker, other))];
}

/** @param {ts.TypeChecker} checker @param {ts.Identifier} node @returns {any} */
function featureOf(checker, node) {
  const { name } = node.parent, member = node.text, { api, javascript: { builtins } } = known;
  const own = (/** @type {any} */ holder, /** @type {string} */ key) => holder && Object.hasOwn(holder, key) && holder[key];
  if (!ts.isPropertyAccessExpression(node.parent) || name !== node) {
    return name !== node && (own(api, member) || own(builtins, member) || own(api.Window, member));
  }
  const { expression } = node.parent;
  const type = checker.getApparentType(checker.getTypeAtLocation(expression).getNonNullableType());
  return [expression.getText(), ...ancestry(checker, type)]
    .map((owner) => own(api, owner) || own(builtins, owner))
    .map((holder) => own(holder, member) || own(holder, `${member}_static`))
    .find(Boolean);
}

/** @param {string[]} paths @returns {Generator<[string, string, any]>} */
function* scriptFeatures(paths) {
  const program = ts.createProgram(paths, { allowJs: true, strict: true, target: ts.ScriptTarget.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler, types: [] });
  const checker = program.getTypeChecker();
  /** @param {ts.Node} node @returns {ts.Identifier[]} */
  const names = (node) => (ts.isIdentifier(node) ? [node] : ts.isJSDoc(node) ? [] : node.getChildren().flatMap(names));
  for (const path of paths) {
    for (const node of names(program.getSourceFile(path))) {
      const source = checker.getSymbolAtLocation(node)?.declarations?.[0]?.getSourceFile();
      const isBuiltIn = source && program.isSourceFileDefaultLibrary(source);
      if (isBuiltIn && !DISPENSABLE.has(node.text)) yield [path, node.text, featureOf(checker, node)];
    }
  }
}

/** @param {string} path @returns {Generator<[string, string, any]>} */
function* styleFeatures(path) {
  const printed = transformSync(readFileSync(path, "utf8"), { loader: "css" }).code;
  const code = printed.replace(/^@supports .*?^}/gms, "");
  const { properties, selectors, types } = known.css;
  for (const [, name] of code.matchAll(/^\s*@([\w-]+)/gm)) yield [path, `@${name}`, known.css["at-rules"][name]];
  for (const [selector] of code.matchAll(/^[^@\n]*[{,]$/gm)) {
    for (const [, name] of selector.matchAll(/:([a-z-]+)/g)) yield [path, `:${name}`, selectors[name]];
    if (/:not\([^()]*,/.test(selector)) yield [path, ":not(…, …)", selectors.not.selector_list];
  }
  for (const [, name, value] of code.matchAll(/^\s*([\w-]+): (.*);$/gm)) {
    if (DISPENSABLE.has(name)) continue;
    yield [path, name, properties[name]];
    for (const word of value.match(/(?<![\w-])[a-z][a-z-]*/g) ?? []) {
      yield [path, `${name}: ${word}`, properties[name]?.[word] ?? types.color[word] ?? (value.includes(`${word}(`) && types[word])];
    }
    if (/\d[dsl]v[hw]/.test(value)) yield [path, value, types.length.viewport_percentage_units_dynamic];
  }
}

/** The syntax is too new if esbuild would have to rewrite it. @param {string} path */
function hasNewSyntax(path) {
  const target = Object.entries(oldest).map((each) => each.join(""));
  const printed = (/** @type {object} */ options) => transformSync(readFileSync(path, "utf8"), { logLevel: "silent", ...options }).code;
  // esbuild waits for the newest Unicode's scripts; \p{…} itself is old.
  const supported = { "regexp-unicode-property-escapes": true };
  try {
    return printed({ target, supported }) !== printed({});
  } catch {
    return true;
  }
}

const files = readdirSync(folder, { recursive: true }).filter((name) => !name.includes("vendor")).map((name) => join(folder, name));
const scripts = files.filter((path) => path.endsWith(".js"));
const used = [...scriptFeatures(scripts), ...files.filter((path) => path.endsWith(".css")).flatMap((path) => [...styleFeatures(path)])];
const problems = new Set([
  ...scripts.filter(hasNewSyntax).map((path) => `${path}: its syntax is too new`),
  ...used.flatMap(([path, name, feature]) => lacking(feature).map((browser) => `${path}: ${browser} ${oldest[browser]} lacks ${name}`)),
]);
console.log(problems.size ? [...problems].join("\n") : `The oldest supported browsers have all ${used.length} features in use.`);
process.exitCode = problems.size ? 1 : 0;
