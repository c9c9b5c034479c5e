// Cuts GitHub's OpenAPI description down to what the GitHub double serves, since the whole takes many seconds to load.
// Run `node scripts/cut-github-description.cjs` after changing the version below or the double's routes.go.
// It drops prose and examples, and changes no constraint.
const { execFileSync } = require('node:child_process')
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')

const source = '@octokit/openapi@24.0.0'
const double = path.join(__dirname, '../internal/double/github')
const prose = new Set(['description', 'summary', 'title', 'example', 'examples', 'externalDocs', 'tags', 'x-github', 'x-github-breaking-changes'])

function download() {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'github-description-'))
  try {
    const archive = execFileSync('npm', ['pack', '--silent', source], { cwd, encoding: 'utf8' }).trim()
    execFileSync('tar', ['xzf', archive, 'package/LICENSE', 'package/generated/api.github.com.json'], { cwd })
    const read = (name) => fs.readFileSync(path.join(cwd, 'package', name), 'utf8')
    return { whole: JSON.parse(read('generated/api.github.com.json')), licence: read('LICENSE') }
  } finally {
    fs.rmSync(cwd, { recursive: true })
  }
}

// cut keeps some paths, with every component that they lead to.
function cut(whole, paths, extra = []) {
  const components = {}
  const copy = (node, keysAreNames) => {
    if (Array.isArray(node)) return node.map((item) => copy(item))
    if (node === null || typeof node !== 'object') return node
    if (typeof node.$ref === 'string') {
      const [, , kind, name] = node.$ref.split('/')
      components[kind] ??= {}
      if (!(name in components[kind])) {
        components[kind][name] = null
        components[kind][name] = copy(whole.components[kind][name])
      }
    }
    const kept = Object.entries(node).filter(([key]) => keysAreNames || !prose.has(key))
    return Object.fromEntries(kept.map(([key, value]) => [key, copy(value, !keysAreNames && key === 'properties')]))
  }
  copy(extra)
  const { title, version, license } = whole.info
  return { openapi: whole.openapi, info: { title, version, license }, paths: copy(paths), components }
}

// One line for each path and component keeps the files small and their changes readable.
function format(node, depth) {
  if (typeof node !== 'object' || depth === 0) return JSON.stringify(node)
  const lines = Object.keys(node).sort().map((key) => `${JSON.stringify(key)}:${format(node[key], key === 'paths' ? 1 : depth - 1)}`)
  return `{\n${lines.join(',\n')}\n}`
}

const { whole, licence } = download()
const named = new Set([...fs.readFileSync(path.join(double, 'routes.go'), 'utf8').matchAll(/"([a-z/-]+)"/g)].map((match) => match[1]))
const operations = {}
for (const [template, item] of Object.entries(whole.paths)) {
  const served = Object.entries(item).filter(([, operation]) => named.has(operation.operationId))
  if (served.length > 0) operations[template] = Object.fromEntries(served)
}
// OpenAPI 3.0 has no webhooks of its own, so each becomes a path.
const webhooks = {}
for (const [name, { post }] of Object.entries(whole['x-webhooks'])) {
  if (!named.has(name)) continue
  const content = { 'application/json': post.requestBody.content['application/json'] }
  webhooks[`/${name}`] = { post: { requestBody: { content }, responses: post.responses } }
}
const write = (name, text) => fs.writeFileSync(path.join(double, 'description', name), text)
write('rest.json', format(cut(whole, operations, [{ $ref: '#/components/schemas/basic-error' }]), 3) + '\n')
write('webhooks.json', format(cut(whole, webhooks), 3) + '\n')
write('LICENSE', `rest.json and webhooks.json are cut from GitHub's OpenAPI description in ${source}.\n\n${licence}`)
