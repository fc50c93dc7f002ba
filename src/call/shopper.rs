//! Runs a shopper tool.

use std::sync::Arc;

use super::{Call, Failure, ToolResult};
use crate::json::Json;
use crate::shopper::ShopperTool;

impl Call {
    /// `arguments` have been validated.
    pub(super) async fn shop(self: &Arc<Self>, tool: ShopperTool, _arguments: Json<'_>) -> Result<ToolResult, Failure> {
        match tool {}
    }
}
