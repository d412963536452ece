/** One description for each instruction set. Internal, but for the types that are marked stable. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.isa;

import org.apiguardian.api.API;
