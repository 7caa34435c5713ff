//! The prompts: three uses of a recording's steps. The skill teaches the same three.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{PromptMessage, Role};
use rmcp::{prompt, prompt_router};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::mcp::tools::Server;

#[derive(Deserialize, JsonSchema)]
pub struct Subject {
    /// A video file or URL. Leave out for the newest recording.
    recording: Option<String>,
}

#[prompt_router(vis = "pub")]
impl Server {
    /// Write the steps to reproduce the bug in a recording.
    #[prompt(name = "write_reproduction")]
    async fn write_reproduction(&self, Parameters(subject): Parameters<Subject>) -> Vec<PromptMessage> {
        subject.ask(
            "Write the reproduction: the starting screen, numbered steps up to the failure, what happened, and what was \
             expected. Quote labels and errors exactly. For a report with pictures, call screenmind_export with as=\"bug\".",
        )
    }

    /// Turn a recording into an automated test.
    #[prompt(name = "write_test")]
    async fn write_test(&self, Parameters(subject): Parameters<Subject>) -> Vec<PromptMessage> {
        subject.ask(
            "Turn it into a test in the framework that this project already uses. Find elements by their labels, not by \
             coordinates. Take hidden or masked text from a fixture. After each step that changes the screen, assert text \
             that the timeline shows. If it shows a bug, assert the right behaviour, so that the test fails until that is fixed.",
        )
    }

    /// Turn a demonstration into a step-by-step guide with pictures.
    #[prompt(name = "write_guide")]
    async fn write_guide(&self, Parameters(subject): Parameters<Subject>) -> Vec<PromptMessage> {
        subject.ask(
            "Call screenmind_export with as=\"guide\", then edit the file that it writes: give it a title, name each icon \
             from its picture, drop slips and detours, and rewrite what was said as instructions.",
        )
    }
}

impl Subject {
    fn ask(self, task: &str) -> Vec<PromptMessage> {
        let given = self.recording.filter(|it| !it.trim().is_empty());
        let source = given.map_or("no file_path".to_owned(), |it| format!("file_path={}", serde_json::json!(it)));
        let text = format!(
            "Call screenmind_watch with {source}, then screenmind_read with view=\"steps\". Where a step is marked [?] or has \
             no label, look at it with screenmind_get_frame. {task} Say which steps you could not confirm."
        );
        vec![PromptMessage::new_text(Role::User, text)]
    }
}
