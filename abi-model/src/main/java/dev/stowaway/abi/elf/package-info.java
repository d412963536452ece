/** ELF files and their symbols. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.elf;

import org.apiguardian.api.API;
