//! Builds one endpoint: gathers operations from its sources, and compiles those that are exposed.

mod warnings;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::discovery::{Discovery, ToolNames};
use super::endpoint::{Endpoint, Outline};
use super::inputs::Fault;
use super::load::{Documents, Sources};
use super::names;
use super::prompt::Prompt;
use super::resource::Resource;
use super::tool::{Action, Compiler, Tool};
use super::validator::Validators;
use crate::auth::jwt::TokenVerifier;
use crate::auth::keyring::Keyring;
use crate::auth::sign_in::SignIn;
use crate::config::{self, ConfigFile, EndpointConfig, OpenApiConfig, RateLimits, ToolConfig};
use crate::fingerprint::Fingerprint;
use crate::operation::Operation;
use crate::problem::{Location, Problems, Severity};
use crate::shopper::{Shopper, ShopperTool};
use crate::source::declared::Declaration;
use crate::source::{openapi, resources};
use crate::upstream::Upstream;

pub struct Builder<'a> {
    pub path: &'a str,
    pub config: &'a EndpointConfig,
    pub file: &'a ConfigFile,
    pub upstream: &'a Arc<Upstream>,
    pub verifier: Option<Arc<TokenVerifier>>,
    pub documents: &'a Documents,
    pub sources: &'a mut Sources,
    pub problems: &'a mut Problems,
}

/// Tools, each beside the operation that it was compiled from.
#[derive(Default)]
struct Compiled {
    tools: Vec<Tool>,
    operations: Vec<Operation>,
    positions: HashMap<String, usize>,
}

impl Builder<'_> {
    pub fn build(mut self, validators: &mut Validators) -> Endpoint {
        let (config, upstream, root) = (self.config, self.upstream, &self.file.config);
        let errors_before = self.problems.count(Severity::Error);
        let mut operations = self.read_resource_schemas();
        let described = config.openapi.as_ref().map_or(Some(Vec::new()), |openapi| self.read_document(openapi));
        let is_ready = described.is_some();
        operations.extend(described.into_iter().flatten());

        let mut compiler = Compiler {
            upstream,
            sign_in: config.sign_in.0.as_ref(),
            max_result_bytes: config.max_result_bytes,
            validators,
        };
        let mut compiled = Compiled::default();
        self.add_built_in_tools(&mut compiled, &mut compiler);
        let built_in = compiled.tools.len();
        let shopper = self.add_shopper_tools(&mut compiled, &mut compiler);
        let unexposed = self.add_tools(operations, is_ready, &mut compiled, &mut compiler);
        if is_ready
            && compiled.tools.len() == built_in
            && config.shopper.0.is_none()
            && self.problems.count(Severity::Error) == errors_before
        {
            self.warn_of_no_tools(&unexposed);
        }
        self.warn_of_closed_tools(&compiled.tools);
        let resources = self.compile_resources(&mut compiler);

        let is_progressive = config.discovery == config::Discovery::Progressive;
        let keeps_sessions =
            is_progressive || (upstream.platform.contexts().is_some() && !self.has_only_shopper_tools());
        let rates = config.rate_limit.0.as_ref();
        Endpoint {
            path: self.path.to_owned(),
            base_url: root.base_url(),
            id: Fingerprint::of("endpoint", &[self.path.as_bytes()]),
            title: config.title.clone(),
            instructions: config.instructions.clone(),
            upstream: upstream.clone(),
            sign_in: self.compile_sign_in(),
            shopper,
            authorization_servers: config.authorization_servers.clone(),
            advertise: config.advertise.or(root.advertise).unwrap_or(true),
            caller_rates: rates.map(RateLimits::caller).unwrap_or_default(),
            address_rates: rates.map(RateLimits::address).unwrap_or_default(),
            session_idle: keeps_sessions.then_some(root.limits.session_idle.0),
            document_target: config.openapi.as_ref().and_then(|openapi| self.document_target(openapi)),
            is_ready,
            discovery: is_progressive.then(|| {
                Discovery::new(upstream.platform.name(), &compiled.tools, &compiled.operations, &config.synonyms)
            }),
            tools: compiled.tools,
            positions: compiled.positions,
            prompts: self.compile_prompts(&resources),
            resources,
            unexposed,
            verifier: self.verifier,
        }
    }

    fn compile_sign_in(&mut self) -> Option<SignIn> {
        let (config, keyring) = self.config.sign_in.0.as_ref().zip(Keyring::of(&self.file.config))?;
        SignIn::compile(config, keyring, self.upstream, self.locate(&["signIn"]), self.problems)
    }

    /// Carts have ids, so such an endpoint needs neither sessions nor the context tool.
    fn has_only_shopper_tools(&self) -> bool {
        let config = self.config;
        config.shopper.0.is_some() && config.openapi.is_none() && config.resources.is_empty() && config.tools.is_empty()
    }

    fn add_shopper_tools(&mut self, compiled: &mut Compiled, compiler: &mut Compiler<'_>) -> Option<Arc<Shopper>> {
        let (file, path) = (self.file, self.path);
        let (config, keyring) = self.config.shopper.0.as_ref().zip(Keyring::of(&file.config))?;
        let locate = |key: &str| file.locate(&["endpoints", path, "shopper", key]);
        let shopper =
            Shopper::compile(config, keyring, self.upstream, (file.config.base_url(), path), &locate, self.problems)?;
        for tool in ShopperTool::ALL {
            let operation = tool.operation(config.place_orders);
            let tool = compiler.compile(&operation, &ToolConfig::default(), |_| Action::Shopper(tool));
            self.add(compiled, tool, operation);
        }
        Some(Arc::new(shopper))
    }

    fn locate(&self, keys: &[&str]) -> Location {
        self.file.locate(&[&["endpoints", self.path], keys].concat())
    }

    fn read_resource_schemas(&mut self) -> Vec<Operation> {
        let folders = self.config.resources.iter().map(|folder| self.file.resolve(folder));
        let (folders, missing): (Vec<_>, Vec<_>) = folders.partition(|folder| folder.exists());
        for folder in missing {
            let cause = format!("the folder {} does not exist", folder.display());
            self.problems.error(
                self.locate(&["resources"]),
                cause,
                "Correct the path, which is relative to this file.",
            );
            self.sources.files.push(folder);
        }
        if folders.is_empty() {
            return Vec::new();
        }
        let search = resources::Search {
            folders,
            exclude: self.config.exclude.clone(),
            code_bucket: self.config.code_bucket.clone(),
        };
        let mut found = resources::read(&search, self.problems);
        self.warn_of_idle_settings(&found);
        self.correct(&mut found.operations);
        self.sources.files.extend(found.files);
        self.sources.searches.push(search);
        found.operations
    }

    fn correct(&self, operations: &mut [Operation]) {
        operations.iter_mut().for_each(|operation| self.upstream.platform.correct_operation(operation));
    }

    fn document_target(&self, config: &OpenApiConfig) -> Option<String> {
        let path = config.path.as_deref().unwrap_or(self.upstream.platform.document_path());
        config.is_from_upstream().then(|| format!("/{}", path.trim_start_matches('/')))
    }

    /// `None` when there is no document yet, or it is broken.
    fn read_document(&mut self, config: &OpenApiConfig) -> Option<Vec<Operation>> {
        let (upstream, here) = (self.upstream, self.locate(&["openapi", "document"]));
        let mut document = if let Some(target) = self.document_target(config) {
            if upstream.platform.contexts().is_some_and(|it| !upstream.headers.contains_key(it.key_header())) {
                let remedy = "Add `accessKey` to the upstream, or name a saved copy of the document.";
                self.problems.error(here, "the shop serves its document only with an access key", remedy);
                return None;
            }
            let url = format!("{}{target}", upstream.base_url);
            openapi::Document::parse(self.documents.get(&url)?, Location::file(&url), self.problems)?
        } else if config.document.to_string_lossy().contains("://") {
            self.problems.error(
                here,
                "`document` is a URL",
                "Name a file, or write `document: upstream` with its `path`.",
            );
            return None;
        } else {
            let path = self.file.resolve(&config.document);
            self.sources.files.push(path.clone());
            if !path.is_file() {
                let cause = format!("the file {} does not exist", path.display());
                self.problems.error(
                    here,
                    cause,
                    "Correct the path, which is relative to this file, or write `upstream`.",
                );
                return None;
            }
            openapi::Document::open(&path, self.problems)?
        };
        upstream.platform.correct_document(document.root_mut());
        let mut api = document.read(self.problems);
        self.sources.files.append(&mut api.files);
        self.correct(&mut api.operations);
        api.prefix_routes(upstream.has_base_path(), self.problems);
        let patterns = config.expose.clone().unwrap_or_else(|| vec!["reads".into()]);
        for unmatched in openapi::expose::expose(&mut api.operations, &patterns) {
            let remedy =
                "Use reads, all, none, tag:Name, a glob, or a name from `shopmcp tools`. A login needs its exact name.";
            self.problems.warning(
                self.locate(&["openapi", "expose"]),
                format!("`{unmatched}` matches no operation"),
                remedy,
            );
        }
        Some(api.operations)
    }

    fn add_built_in_tools(&mut self, compiled: &mut Compiled, compiler: &mut Compiler<'_>) {
        let (platform, plain) = (self.upstream.platform, ToolConfig::default());
        if self.config.discovery == config::Discovery::Progressive {
            for (operation, action) in ToolNames::new(platform.name()).operations() {
                let tool = compiler.compile(&operation, &plain, |_| Action::Discovery(action));
                self.add(compiled, tool, operation);
            }
        }
        if let Some(operation) =
            platform.contexts().filter(|_| !self.has_only_shopper_tools()).map(|it| it.context_tool())
        {
            let tool = compiler.compile(&operation, &plain, Action::Context);
            self.add(compiled, tool, operation);
        }
    }

    /// Adds the exposed operations and the declared tools. Returns the operations that are neither.
    fn add_tools(
        &mut self,
        operations: Vec<Operation>,
        has_all_operations: bool,
        compiled: &mut Compiled,
        compiler: &mut Compiler<'_>,
    ) -> Vec<Outline> {
        let (file, path, upstream) = (self.file, self.path, self.upstream);
        let (mut declared, mut replaced) = (Vec::new(), HashSet::new());
        for (name, config) in &self.config.tools {
            let locate = |key: &str| file.locate(&["endpoints", path, "tools", name, key]);
            let declaration =
                Declaration { name, config, locate: &locate, platform: upstream.platform, php: upstream.php };
            let lost_its_request =
                config.request.is_none() && file.mentions(&["endpoints", path, "tools", name, "request"]);
            if lost_its_request || (declaration.operation_name().is_some() && !has_all_operations) {
                continue;
            }
            if let Some((operation, position)) = declaration.read(&operations, self.problems) {
                replaced.extend(position);
                declared.push((operation, config));
            }
        }

        let (mut unexposed, plain) = (Vec::new(), ToolConfig::default());
        for (_, operation) in operations.into_iter().enumerate().filter(|(position, _)| !replaced.contains(position)) {
            if operation.exposed {
                let tool = compiler.compile(&operation, &plain, Action::Forward);
                self.add(compiled, tool, operation);
            } else {
                unexposed.push(Outline::from(&operation));
            }
        }
        for (operation, config) in declared {
            match compiler.compile(&operation, config, Action::Forward) {
                Err((key, cause, remedy)) => {
                    self.problems.error(self.locate(&["tools", &operation.name, key]), cause, remedy)
                }
                tool => self.add(compiled, tool, operation),
            }
        }
        unexposed
    }

    fn add(&mut self, compiled: &mut Compiled, tool: Result<Tool, Fault>, operation: Operation) {
        let (name, origin) = (&operation.name, operation.origin.clone());
        let tool = match tool {
            Ok(tool) => tool,
            // Unlike a pattern in `expose`, `mcp` asks for this very tool.
            Err((_, cause, remedy)) if operation.reference.is_some() => {
                return self.problems.error(origin, format!("`{name}` cannot be a tool: {cause}"), remedy);
            }
            Err((_, cause, remedy)) => {
                return self.problems.warning(origin, format!("`{name}` is skipped: {cause}"), remedy);
            }
        };
        if let Some(&first) = compiled.positions.get(name) {
            let cause = format!("the tool name `{name}` is already used at {}", compiled.operations[first].origin);
            return self.problems.error(origin, cause, "Rename one of the two.");
        }
        if !names::is_portable_tool_name(name) {
            let remedy = "Give it a name of at most 64 letters, digits, `_` and `-`.";
            self.problems.warning(origin, format!("some clients will refuse the tool name `{name}`"), remedy);
        }
        self.warn_of_dropped_headers(&operation);
        compiled.positions.insert(name.clone(), compiled.tools.len());
        compiled.tools.push(tool);
        compiled.operations.push(operation);
    }

    fn compile_resources(&mut self, compiler: &mut Compiler<'_>) -> Vec<Resource> {
        let mut resources: Vec<Resource> = Vec::new();
        for (name, config) in &self.config.mcp_resources {
            self.sources.files.extend(config.file.as_ref().map(|path| self.file.resolve(path)));
            let here = self.locate(&["mcpResources", name]);
            match Resource::compile(name, config, self.file, here.clone(), compiler) {
                Ok(resource) if resources.iter().any(|known| known.uri == resource.uri) => {
                    self.problems.error(
                        here,
                        format!("the URI `{}` is used twice", resource.uri),
                        "Change one of the two.",
                    );
                }
                Ok(resource) => resources.push(resource),
                Err((key, cause, remedy)) => {
                    self.problems.error(self.locate(&["mcpResources", name, key]), cause, remedy)
                }
            }
        }
        resources
    }

    fn compile_prompts(&mut self, resources: &[Resource]) -> Vec<Prompt> {
        let (file, path) = (self.file, self.path);
        let prompts = self.config.prompts.iter().map(|(name, config)| {
            let locate = |key: &str| file.locate(&["endpoints", path, "prompts", name, key]);
            Prompt::compile(name, config, resources, &locate, self.problems)
        });
        prompts.collect()
    }
}
