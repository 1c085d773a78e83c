"""Everything that is computed from a project. Pure: no files and no markup."""
