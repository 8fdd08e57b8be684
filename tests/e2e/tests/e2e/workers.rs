//! Throwaway SSH servers on the loopback address, which stand for other machines.

use anyhow::{Context, Result, ensure};
use passlink_corpus::Run;
use std::{
    fs::{self, File},
    net::{Ipv4Addr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

/// Runs each of a worker's commands in its own home. It counts the jobs, and stalls those after
/// the number in the file `limit`.
const SHELL: &str = r#"
cd "${0%/*}" && export HOME="$PWD" && . ./profile || exit
case $SSH_ORIGINAL_COMMAND in "exec perl"*)
  echo >> jobs
  if [ -e limit ] && [ "$(wc -l < jobs)" -gt "$(cat limit)" ]; then touch stalled; sleep 600; fi
esac
eval "$SSH_ORIGINAL_COMMAND"
"#;

/// The keys and the client's configuration.
pub struct Network {
    folder: TempDir,
}

pub struct Worker {
    /// What `ssh` calls it.
    pub name: &'static str,
    pub home: PathBuf,
    server: Child,
}

impl Network {
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let mut keygen = Command::new("ssh-keygen");
        keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(folder.path().join("key"));
        keygen.capture()?;
        let (root, key) =
            (folder.path().display(), fs::read_to_string(folder.path().join("key.pub"))?);
        fs::write(folder.path().join("known"), format!("worker {key}"))?;
        let client = format!(
            "HostName 127.0.0.1\nIdentityFile {root}/key\nIdentitiesOnly yes\nIdentityAgent none\n\
             HostKeyAlias worker\nUserKnownHostsFile {root}/known\nBatchMode yes\n\
             ControlMaster auto\nControlPath {root}/%p\nControlPersist 60\nLogLevel ERROR\n"
        );
        fs::write(folder.path().join("config"), client)?;
        Ok(Self { folder })
    }

    /// The command that reaches this network's workers, and no other machine.
    pub fn ssh(&self) -> String {
        format!("ssh -F {}", self.folder.path().join("config").display())
    }

    /// Starts a worker whose commands all begin with the shell text `profile`.
    pub fn start(&self, name: &'static str, profile: &str) -> Result<Worker> {
        let (root, home) = (self.folder.path(), self.folder.path().join(name));
        fs::create_dir(&home)?;
        fs::write(home.join("shell"), SHELL)?;
        fs::write(home.join("profile"), profile)?;
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let client = fs::read_to_string(root.join("config"))?;
        fs::write(root.join("config"), format!("{client}Host {name}\nPort {}\n", address.port()))?;
        let (root, shell) = (root.display(), home.join("shell"));
        let settings = format!(
            "ListenAddress {address}\nHostKey {root}/key\nAuthorizedKeysFile {root}/key.pub\n\
             AuthenticationMethods publickey\nStrictModes no\nPidFile none\nDisableForwarding yes\n\
             PermitUserRC no\nForceCommand sh {}\n",
            shell.display()
        );
        fs::write(home.join("settings"), settings)?;
        // sshd wants this folder if it runs as root, which is also when we may make it.
        let _ = fs::create_dir("/run/sshd");
        let mut sshd = Command::new("/usr/sbin/sshd");
        sshd.args(["-D", "-e", "-f"]).arg(home.join("settings"));
        let server = sshd.stderr(File::create(home.join("log"))?).spawn().context("sshd")?;
        let worker = Worker { name, home, server };
        wait_until(|| TcpStream::connect(address).is_ok())
            .with_context(|| fs::read_to_string(worker.home.join("log")).unwrap_or_default())?;
        Ok(worker)
    }
}

impl Worker {
    /// How many jobs it has begun since this was last asked.
    pub fn take_job_count(&self) -> Result<usize> {
        let count = fs::read(self.home.join("jobs")).unwrap_or_default().len();
        fs::write(self.home.join("jobs"), "")?;
        Ok(count)
    }

    /// Makes it finish this many jobs and hang in the next.
    pub fn stall_after(&self, jobs: usize) -> Result<()> {
        Ok(fs::write(self.home.join("limit"), jobs.to_string())?)
    }

    pub fn wait_until_stalled(&self) -> Result<()> {
        wait_until(|| self.home.join("stalled").exists())
    }
}

/// Kills the server with all its sessions, as a power cut would.
impl Drop for Worker {
    fn drop(&mut self) {
        let family = family(self.server.id().to_string());
        let _ = Command::new("sh").args(["-c", r#"kill -KILL "$@""#, "-"]).args(family).output();
        let _ = self.server.wait();
    }
}

/// A process and all that descend from it.
fn family(process: String) -> Vec<String> {
    let list = Path::new("/proc").join(&process).join("task").join(&process).join("children");
    let children = fs::read_to_string(list).unwrap_or_default();
    let descendants = children.split_whitespace().flat_map(|child| family(child.into()));
    [process].into_iter().chain(descendants).collect()
}

fn wait_until(condition: impl Fn() -> bool) -> Result<()> {
    let start = Instant::now();
    while !condition() {
        ensure!(start.elapsed() < Duration::from_secs(120), "timed out");
        thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}
