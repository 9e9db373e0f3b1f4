"""The files that govern a project: settings, policy, consumers, waivers and approvals."""
