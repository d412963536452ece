/** DWARF line tables and inlined calls. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.line;

import org.apiguardian.api.API;
