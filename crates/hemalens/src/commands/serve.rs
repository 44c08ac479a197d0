use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;

use anyhow::Result;
use hemalens_app::{Knowledge, load};
use hemalens_server::{Config, TlsFiles};
use hemalens_table::Input;

use crate::options::{Global, OwnArgs};

#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 8340, value_name = "N")]
    port: u16,
    /// The address to listen on; any but loopback needs a token and TLS
    #[arg(long, default_value_t = IpAddr::V4(Ipv4Addr::LOCALHOST), value_name = "ADDRESS")]
    host: IpAddr,
    /// A file that holds the token which every API call must bear
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// The server's certificate chain
    #[arg(long, value_name = "FILE.pem", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key
    #[arg(long, value_name = "FILE.pem", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    #[command(flatten)]
    own: OwnArgs,
    /// Your laboratory's own thrombophilia limits
    #[arg(long, value_name = "FILE.toml")]
    thrombophilia_rules: Option<PathBuf>,
    /// Your laboratory's names, codes, units and words, for files that come with no profile of their own
    #[arg(long, value_name = "FILE.toml")]
    profile: Option<PathBuf>,
}

pub fn run(args: Args, _: &Global) -> Result<()> {
    let token = |path| load::parse(&Input::path(path), |text| Ok(text.trim().to_owned()));
    let [rules, profile] = [args.thrombophilia_rules, args.profile].map(|path| path.map(Input::path));
    let config = Config {
        address: (args.host, args.port).into(),
        token: args.token_file.map(token).transpose()?,
        tls: args.tls_cert.zip(args.tls_key).map(|(certificate, key)| TlsFiles { certificate, key }),
        knowledge: Knowledge::new(&args.own.into(), rules.as_ref(), profile.as_ref())?,
    };
    // Even when quiet: with port 0 this line is the only way to learn the address.
    Ok(hemalens_server::serve(config, |url| {
        crate::terminal::tell(format_args!("Open {url} in a browser. Ctrl-C stops it."))
    })?)
}
